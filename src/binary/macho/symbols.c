/* Mach-O has two lists of symbols, and stripping can remove either. */
#include "base/arena.h"
#include "base/limits.h"
#include "base/reader.h"
#include "binary/macho/macho.h"

enum {
	SYMBOL_DEBUG_KINDS = 0xe0,
	SYMBOL_TYPE_MASK = 0x0e,
	SYMBOL_IN_SECTION = 0x0e,
	EXPORT_KIND_MASK = 0x03, /* thread-local and absolute values are not addresses */
	EXPORT_FROM_ELSEWHERE = 0x08,
	TRIE_DEPTH_LIMIT = 256,
	/* Bytes of labels and whole names for each byte of the trie. More means a cycle. */
	TRIE_EXPANSION_LIMIT = 32,
};

struct trie_export {
	struct span name;
	uint64_t rva;
};

struct exports {
	VECTOR(struct trie_export) list;
	struct arena names;
};

struct trie_walk {
	struct span trie;
	struct exports *exports;
	size_t allowance;
	bool out_of_memory;
	uint8_t name[LIMIT_NAME_SIZE];
};

static bool spend(struct trie_walk *walk, size_t size)
{
	if (size >= walk->allowance)
		return false;
	walk->allowance -= size + 1;
	return true;
}

static bool add_export(struct trie_walk *walk, struct span description, size_t name_size)
{
	struct reader reader = reader_at(description, 0);
	uint64_t flags = reader_uleb(&reader);
	struct trie_export entry = { .name = { walk->name, name_size },
		                     .rva = reader_uleb(&reader) };

	if (reader.failed || (flags & (EXPORT_KIND_MASK | EXPORT_FROM_ELSEWHERE)))
		return true;
	if (!spend(walk, name_size + sizeof(entry)))
		return false;
	entry.name.data = (const uint8_t *)arena_copy(&walk->exports->names, entry.name);
	walk->out_of_memory = !entry.name.data || !vector_push(&walk->exports->list, entry);
	return !walk->out_of_memory;
}

/* A node is its export, if it has one, then edges that each add to the name. */
static bool walk_node(struct trie_walk *walk, uint64_t offset, size_t name_size, unsigned depth)
{
	struct reader reader = reader_at(walk->trie, offset);

	if (!add_export(walk, reader_bytes(&reader, reader_uleb(&reader)), name_size))
		return false;
	for (unsigned left = reader_u8(&reader); left; left--) {
		struct span label = reader_cstring(&reader);
		uint64_t child = reader_uleb(&reader);

		if (reader.failed || !spend(walk, label.size))
			return false;
		if (depth == TRIE_DEPTH_LIMIT || !label.size ||
		    label.size > sizeof(walk->name) - name_size)
			continue;
		memcpy(walk->name + name_size, label.data, label.size);
		if (!walk_node(walk, child, name_size + label.size, depth + 1))
			return false;
	}
	return true;
}

static void destroy_exports(void *index)
{
	struct exports *exports = index;

	vector_deinit(&exports->list);
	arena_deinit(&exports->names);
	free(exports);
}

static void *create_exports(const void *owner)
{
	const struct macho *macho = owner;
	struct trie_walk walk = {
		.trie = macho->export_trie,
		.exports = memory_new(struct exports, 1),
		.allowance = macho->export_trie.size * TRIE_EXPANSION_LIMIT,
	};

	if (walk.exports && !walk_node(&walk, 0, 0, 0) && walk.out_of_memory) {
		destroy_exports(walk.exports);
		return NULL;
	}
	return walk.exports;
}

static bool visit_symbol(const struct binary *binary, struct span name, uint64_t va,
                         symbol_visitor *visit, void *context)
{
	if (span_starts_with(name, "_"))
		name = span_from(name, 1);
	if (binary->cpu == CPU_ARM && binary_is_code_pointer(binary, va))
		va &= ~(uint64_t)1;
	return !name.size || visit(context, name, va);
}

static bool visit_table(const struct binary *binary, symbol_visitor *visit, void *context)
{
	const struct macho *macho = binary->details->state;
	struct reader reader = reader_at(macho->symbols, 0);

	while (reader_left(&reader)) {
		struct span text = span_from(macho->symbol_names, reader_u32(&reader));
		uint8_t type = reader_u8(&reader);
		reader_skip(&reader, 3);
		uint64_t value = reader_uint(&reader, binary->pointer_size);
		struct span name;

		if (!reader.failed && !(type & SYMBOL_DEBUG_KINDS) &&
		    (type & SYMBOL_TYPE_MASK) == SYMBOL_IN_SECTION &&
		    span_cstring(text, LIMIT_NAME_SIZE, &name) &&
		    !visit_symbol(binary, name, value + macho->slide, visit, context))
			return false;
	}
	return true;
}

void macho_symbols_each(const struct binary *binary, symbol_visitor *visit, void *context)
{
	static struct lazy_kind kind = { .create = create_exports, .destroy = destroy_exports };
	const struct macho *macho = binary->details->state;

	if (!visit_table(binary, visit, context))
		return;
	const struct exports *exports = lazy_get(macho->lazy, &kind, macho);
	for (size_t i = 0; exports && i < exports->list.count; i++) {
		const struct trie_export *entry = &exports->list.items[i];
		if (!visit_symbol(binary, entry->name, binary->base + entry->rva, visit, context))
			return;
	}
}

/* Rows of the indirect symbols that name nothing have a high bit set, and so lie past the table. */
void macho_symbols_each_import(const struct binary *binary, symbol_visitor *visit, void *context)
{
	const struct macho *macho = binary->details->state;
	unsigned width = binary->pointer_size;

	for (unsigned i = 0; i < macho->pointer_section_count; i++) {
		struct macho_pointers section = macho->pointers[i];
		struct reader rows =
			reader_at(macho->indirect_symbols, 4 * (uint64_t)section.first);

		for (uint64_t at = 0; at < section.size && reader_left(&rows); at += width) {
			struct span symbol = span_from(macho->symbols,
			                               (uint64_t)reader_u32(&rows) * (8 + width));
			struct span name;

			if (symbol.size &&
			    span_cstring(span_from(macho->symbol_names, span_uint(symbol, 0, 4)),
			                 LIMIT_NAME_SIZE, &name) &&
			    !visit_symbol(binary, name, section.va + at, visit, context))
				return;
		}
	}
}
