#include "text/asm/address.h"

#include "base/escape.h"
#include "base/hash.h"
#include "base/sort.h"
#include "binary/wasm/wasm.h"
#include "game/functions/symbol_file.h"
#include "game/runtime/usage_slots.h"
#include "text/lines.h"
#include "text/paths/names.h"
#include "text/spelling/function_label.h"
#include "text/xref/reference_text.h"

/* Says whether anything lies at the number, and writes it unless `out` is NULL. */
typedef bool address_lookup(struct buffer *out, const struct view *view, uint64_t number);

static void write_path(struct buffer *out, const struct view *view, struct reference target)
{
	size_t start = out->size;

	line_begin(out, "path");
	size_t value = out->size;

	reference_write_path(out, view, target);
	if (out->size == value)
		out->size = start;
	else
		line_end(out);
}

static bool look_up_slot(struct buffer *out, const struct view *view, uint64_t va,
                         uint64_t distance)
{
	struct code_reference slot = { .how = REFERS_BY_SLOT };

	if (!usage_slots_find(view->game, va - distance, &slot.target))
		return false;
	if (!out)
		return true;
	line_begin(out, "holds");
	reference_write_target(out, view, slot.target);
	line_end(out);
	line_hex(out, "distance", distance);
	write_path(out, view, slot.target);
	line_text(out, "kind", reference_kind_name(&slot));
	return true;
}

static bool look_up_data(struct buffer *out, const struct view *view, uint64_t va)
{
	return look_up_slot(out, view, va, va % view->game->binary->pointer_size);
}

/* A method and its thunk may be one function, and a table may list an instance twice. */
static bool is_new(struct map *seen, const struct buffer *name, const struct subject *subject)
{
	uint32_t *slot =
		map_slot(seen, hash_combine(hash_bytes(buffer_since(name, 0)), subject->row));

	if (slot && *slot != MAP_ABSENT)
		return false;
	if (slot)
		*slot = 0;
	return true;
}

/* The first entry names the function; each other method or type of the body is an alias. */
static void write_place(struct buffer *out, const struct view *view,
                        const struct found_function *place, uint64_t distance)
{
	uint32_t last_type = NONE;
	struct map seen = { 0 };
	BUFFER_LOCAL(name, 256);

	for (size_t i = 0; i < place->entries.count && !out->failed; i++) {
		struct function_entry entry = function_entry_at(place->entries, i);
		struct subject subject =
			function_label_subject(view, entry, place->is_behind_thunk);
		bool is_type = subject.kind == MEMBER_TYPE;

		/* A type stands for one of its functions, which only a `kind` line can say. */
		if (i && (subject.row == NONE ||
		          (is_type && (last_type == NONE || last_type == subject.row))))
			continue;
		last_type = is_type ? subject.row : NONE;
		if (subject.row != NONE) {
			name.size = 0;
			function_label_write_name(&name, view, &subject);
			if (!is_new(&seen, &name, &subject))
				continue;
			line_begin(out, i ? "alias" : member_kind_name(subject.kind));
			buffer_span(out, buffer_since(&name, 0));
			line_end(out);
		}
		if (!i)
			line_hex(out, "distance", distance);
		if (subject.row != NONE) {
			line_begin(out, "path");
			names_write_path(out, view, subject.kind, subject.row);
			line_end(out);
		}
		if (i)
			continue;
		line_text(out, "kind", subject.purpose);
		if (subject.row == NONE)
			line_uint(out, "row", entry.row);
		if (game_is_wasm(view->game))
			line_uint(out, "function", place->function.key);
	}
	out->failed |= name.failed;
	map_deinit(&seen);
}

static bool look_up_native(struct buffer *out, const struct view *view, uint64_t va)
{
	const struct game *game = view->game;
	/* A return address in Thumb code has its low bit set. */
	uint32_t key = function_key_at(game, game->binary->cpu == CPU_ARM ? va & ~(uint64_t)1 : va);
	struct found_function place;
	bool is_code = function_lookup_around(game, key, &place);

	if (is_code && out)
		write_place(out, view, &place, key - place.function.key);
	return is_code || look_up_data(out, view, va);
}

/* A function of the engine or the runtime, which none of the game's tables lists. */
static bool look_up_symbol(struct buffer *out, const struct view *view, uint32_t function,
                           uint64_t distance)
{
	BUFFER_LOCAL(name, 256);
	bool is_found = symbol_file_write_name(&name, view->game, function);

	if (!is_found || !out)
		return is_found;
	line_begin(out, "symbol");
	escape_name(out, buffer_since(&name, 0));
	line_end(out);
	line_hex(out, "distance", distance);
	line_uint(out, "function", function);
	return true;
}

static bool look_up_body(struct buffer *out, const struct view *view, uint32_t function,
                         uint64_t distance)
{
	struct found_function place;

	if (!function_lookup_at(view->game, function, &place))
		return look_up_symbol(out, view, function, distance);
	if (out)
		write_place(out, view, &place, distance);
	return true;
}

/* The entries of the function index by the pointer that each has stored. */
struct pointer_index {
	size_t count;
	uint64_t pairs[]; /* pointer << 32 | position in the function index, sorted */
};

static void *create_pointer_index(const void *game)
{
	struct function_entries all = function_index_all(game);
	struct pointer_index *index = memory_zeroed(all.count + 1, sizeof(uint64_t));

	if (!index)
		return NULL;
	for (index->count = 0; index->count < all.count; index->count++)
		index->pairs[index->count] =
			function_lookup_pointer(game, function_entry_at(all, index->count)) << 32 |
			index->count;
	if (sort_numbers(index->pairs, index->count, 32))
		return index;
	free(index);
	return NULL;
}

/* Where each signature numbers its pointers from 1, a pointer can stand for several functions. */
static bool look_up_pointer(struct buffer *out, const struct view *view, uint64_t pointer)
{
	static struct lazy_kind kind = { .create = create_pointer_index, .destroy = free };
	const struct pointer_index *index = game_index(view->game, &kind);
	struct function_entries all = function_index_all(view->game);
	VECTOR(uint64_t) same = { 0 };

	if (!index || !pointer || pointer > UINT32_MAX)
		return false;
	size_t first = sort_lower_bound(index->pairs, index->count, pointer << 32);
	size_t end = sort_lower_bound(index->pairs, index->count, pointer << 32 | UINT32_MAX);

	for (size_t i = first; out && i < end; i++) {
		uint64_t entry = all.packed[(uint32_t)index->pairs[i]];

		if (!vector_push(&same, entry))
			break;
		if (i + 1 < end && all.packed[(uint32_t)index->pairs[i + 1]] >> 32 == entry >> 32)
			continue;
		struct found_function place = { .function.key = (uint32_t)(entry >> 32),
			                        .entries = { same.items, same.count } };

		write_place(out, view, &place, 0);
		same.count = 0;
	}
	vector_deinit(&same);
	return first < end;
}

static bool look_up_va(struct buffer *out, const struct view *view, uint64_t va)
{
	if (!game_is_wasm(view->game))
		return look_up_native(out, view, va);
	bool is_function = look_up_pointer(out, view, va);

	return look_up_slot(out, view, va, 0) || is_function;
}

static bool look_up_rva(struct buffer *out, const struct view *view, uint64_t rva)
{
	uint64_t va = view->game->binary->base + rva;

	return !game_is_wasm(view->game) && va >= rva && look_up_native(out, view, va);
}

static bool look_up_offset(struct buffer *out, const struct view *view, uint64_t offset)
{
	const struct binary *binary = view->game->binary;
	struct wasm_body body;
	uint32_t function;
	uint64_t va;

	if (!game_is_wasm(view->game))
		return binary_va_of(binary, offset, &va) && look_up_native(out, view, va);
	if (wasm_function_at(binary, offset, &function) &&
	    wasm_function_body(binary, function, &body))
		return look_up_body(out, view, function, offset - body.offset);
	return binary_va_of(binary, offset, &va) && look_up_data(out, view, va);
}

static bool look_up_function(struct buffer *out, const struct view *view, uint64_t function)
{
	return game_is_wasm(view->game) && function < NONE &&
	       look_up_body(out, view, (uint32_t)function, 0);
}

static bool find_hex(const struct view *view, struct span name, address_lookup *look_up,
                     uint64_t *ret)
{
	if (span_starts_with(name, "0x") || span_starts_with(name, "0X"))
		name = span_from(name, 2);
	return view->game->binary && span_to_uint(name, 16, ret) && look_up(NULL, view, *ret);
}

bool address_find_va(const struct view *view, struct span name, uint64_t *ret)
{
	return find_hex(view, name, look_up_va, ret);
}

bool address_find_rva(const struct view *view, struct span name, uint64_t *ret)
{
	return find_hex(view, name, look_up_rva, ret);
}

bool address_find_offset(const struct view *view, struct span name, uint64_t *ret)
{
	return find_hex(view, name, look_up_offset, ret);
}

bool address_find_function(const struct view *view, struct span name, uint64_t *ret)
{
	return span_to_uint(name, 10, ret) && look_up_function(NULL, view, *ret);
}

void address_render_va(struct buffer *out, const struct view *view, uint64_t number)
{
	look_up_va(out, view, number);
}

void address_render_rva(struct buffer *out, const struct view *view, uint64_t number)
{
	look_up_rva(out, view, number);
}

void address_render_offset(struct buffer *out, const struct view *view, uint64_t number)
{
	look_up_offset(out, view, number);
}

void address_render_function(struct buffer *out, const struct view *view, uint64_t number)
{
	look_up_function(out, view, number);
}

void address_write_hex(struct buffer *out, const struct view *view, uint64_t number)
{
	(void)view;
	buffer_hex(out, number);
}

void address_write_decimal(struct buffer *out, const struct view *view, uint64_t number)
{
	(void)view;
	buffer_uint(out, number);
}
