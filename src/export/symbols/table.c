#include "export/symbols/table.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/threads/parallel.h"
#include "code/functions/function_lookup.h"
#include "code/functions/thunks.h"
#include "export/symbols/name.h"
#include "game/runtime/usage_slots.h"

/* Methods that share a body each get a symbol, as they do from a linker that folds them. */
static bool add_body(struct symbol_table *table, const struct found_function *place)
{
	for (size_t i = 0; i < place->entries.count; i++) {
		struct function_entry entry = function_entry_at(place->entries, i);
		struct symbol symbol = { .key = place->function.key,
			                 .row = entry.row,
			                 .role = (uint8_t)entry.role,
			                 .thumb = place->function.thumb,
			                 .is_behind_thunk = place->is_behind_thunk,
			                 .is_alias = i };

		if (i && entry.role > ROLE_CALLBACK)
			break;
		if ((!i || entry.role != ROLE_INVOKER) && !vector_push(&table->symbols, symbol))
			return false;
	}
	return true;
}

static bool add_functions(struct symbol_table *table, const struct game *game)
{
	struct function_entries all = function_index_all(game);
	uint32_t hidden = thunks_next(game, 0);
	bool fits = vector_reserve(&table->symbols, all.count + usage_slots_count(game));

	for (size_t at = 0; fits && (at < all.count || hidden != NONE);) {
		uint32_t listed = at < all.count ? function_entry_at(all, at).key : NONE;
		uint32_t key = MINIMUM(listed, hidden);
		struct found_function place;
		struct body body;

		while (at < all.count && function_entry_at(all, at).key == key)
			at++;
		if (key == hidden)
			hidden = thunks_next(game, key);
		/* A WebAssembly import has no body, and so no address. */
		if (function_lookup_at(game, key, &place) &&
		    (!game_is_wasm(game) || function_body(game, key, &body)))
			fits = add_body(table, &place);
	}
	return fits;
}

static bool add_slots(struct symbol_table *table, const struct game *game)
{
	for (size_t i = 0; i < usage_slots_count(game); i++)
		if (!vector_push(&table->symbols,
		                 (struct symbol){ .row = (uint32_t)i, .role = SYMBOL_SLOT }))
			return false;
	return true;
}

static uint32_t count_chunks(const struct symbol_table *table)
{
	return document_chunks((uint32_t)table->symbols.count, SYMBOLS_PER_CHUNK);
}

struct range symbol_chunk(const struct symbol_table *table, uint32_t chunk)
{
	return document_rows(table ? (uint32_t)table->symbols.count : 0, SYMBOLS_PER_CHUNK, chunk);
}

struct naming {
	const struct view *view;
	struct symbol_table *table;
	uint64_t *hashes; /* by symbol */
};

/* Hashes each name in its ASCII form (PLAIN_FLAG). Names that differ in that form differ in the
 * UTF-8 form too. */
static void hash_names(void *context, size_t chunk)
{
	const struct naming *naming = context;
	struct range rows = symbol_chunk(naming->table, (uint32_t)chunk);
	BUFFER_LOCAL(name, LIMIT_PLAIN_NAME_SIZE);
	BUFFER_LOCAL(flag, LIMIT_PLAIN_NAME_SIZE);

	for (uint32_t i = rows.first; i - rows.first < rows.count; i++) {
		struct symbol *symbol = &naming->table->symbols.items[i];
		uint8_t bits = 0;

		name.size = flag.size = 0;
		symbol_write_name(&name, naming->view, naming->table, symbol, PLAIN_SYMBOL);
		symbol->name_size = (uint16_t)name.size;
		for (size_t at = 0; at < name.size; at++)
			bits |= (uint8_t)name.data[at];
		if (bits & 0x80)
			symbol_write_name(&flag, naming->view, naming->table, symbol, PLAIN_FLAG);
		naming->hashes[i] = hash_bytes(buffer_since(flag.size ? &flag : &name, 0));
	}
}

static bool number_repeats(struct symbol_table *table, const uint64_t *hashes)
{
	struct map counts = { 0 };
	bool fits = map_reserve(&counts, table->symbols.count + 1);
	uint64_t total = 0;

	for (size_t i = 0; fits && i < table->symbols.count; i++) {
		struct symbol *symbol = &table->symbols.items[i];
		uint32_t *count = map_slot(&counts, hashes[i]);

		symbol->ordinal = *count = *count == MAP_ABSENT ? 1 : *count + 1;
		symbol->name_size += symbol->ordinal > 1; /* the dot, then the digits */
		for (uint32_t rest = symbol->ordinal; symbol->ordinal > 1 && rest; rest /= 10)
			symbol->name_size++;
		if (i % SYMBOLS_PER_CHUNK == 0)
			table->name_starts[i / SYMBOLS_PER_CHUNK] = total;
		total += symbol->name_size + 1U;
	}
	for (size_t chunk = (table->symbols.count + SYMBOLS_PER_CHUNK - 1) / SYMBOLS_PER_CHUNK;
	     chunk <= count_chunks(table); chunk++)
		table->name_starts[chunk] = total;
	map_deinit(&counts);
	return fits;
}

static bool name_symbols(struct symbol_table *table, const struct view *view)
{
	struct naming naming = { view, table, memory_new(uint64_t, table->symbols.count) };
	uint64_t failures = memory_failures();

	table->name_starts = memory_new(uint64_t, (size_t)count_chunks(table) + 1);
	bool fits = naming.hashes && table->name_starts;
	if (fits)
		parallel_for(count_chunks(table), hash_names, &naming);
	/* The names' sizes fix the file's offsets, so a name that a failed allocation cut short
	 * spoils the table. */
	fits = fits && number_repeats(table, naming.hashes) && failures == memory_failures();
	free(naming.hashes);
	return fits;
}

static void destroy_table(void *index)
{
	struct symbol_table *table = index;

	vector_deinit(&table->symbols);
	free(table->name_starts);
	symbol_hints_destroy(table->hints);
	free(table);
}

static bool collect(struct symbol_table *table, const struct game *game)
{
	table->hints = symbol_hints_create(game);
	return table->hints && add_functions(table, game) && add_slots(table, game);
}

static void *create_table(const void *owner)
{
	const struct view *view = owner;
	struct symbol_table *table = memory_new(struct symbol_table, 1);

	if (!table ||
	    ((!view->game->binary || collect(table, view->game)) && name_symbols(table, view)))
		return table;
	destroy_table(table);
	return NULL;
}

const struct symbol_table *symbol_table_of(const struct view *view)
{
	static struct lazy_kind kind = { .create = create_table, .destroy = destroy_table };

	return view_index(view, &kind);
}

uint32_t symbol_chunk_count(const struct view *view, uint32_t argument)
{
	const struct symbol_table *table = symbol_table_of(view);

	(void)argument;
	return table ? count_chunks(table) : 1;
}

static struct symbol_extent extent_of_symbol(const struct game *game, const struct symbol *symbol)
{
	struct body body = { .has_size = true };

	if (symbol->role == SYMBOL_SLOT)
		return (struct symbol_extent){ usage_slots_at(game, symbol->row).va,
			                       game->binary->pointer_size };
	function_body(game, symbol->key, &body);
	if (game_is_wasm(game))
		return (struct symbol_extent){ body.offset, body.bytes.size };

	struct function function = { game->binary->base + symbol->key, symbol->key, symbol->thumb };
	/* Thunks, invokers and wrappers lie among the runtime's functions, which no table lists. */
	if (!body.has_size || symbol->role > ROLE_INSTANCE)
		body.bytes = function_lookup_body(game, function).bytes;
	return (struct symbol_extent){
		function.va, MINIMUM(body.bytes.size, thunks_next(game, symbol->key) - symbol->key)
	};
}

struct symbol_cursor symbol_cursor_at(const struct view *view, uint32_t chunk)
{
	const struct symbol_table *table = symbol_table_of(view);

	return (struct symbol_cursor){ .game = view->game,
		                       .table = table,
		                       .left = symbol_chunk(table, chunk) };
}

bool symbol_cursor_next(struct symbol_cursor *cursor)
{
	bool is_first = !cursor->symbol;

	if (!cursor->left.count)
		return false;
	cursor->left.count--;
	cursor->symbol = &cursor->table->symbols.items[cursor->left.first++];
	if (is_first || !cursor->symbol->is_alias)
		cursor->extent = extent_of_symbol(cursor->game, cursor->symbol);
	return true;
}
