#include "export/symbols/sections.h"

#include "base/limits.h"
#include "binary/details.h"
#include "binary/elf/headers.h"
#include "game/runtime/usage_slots.h"

#include <elf.h>

enum {
	LONGEST_SECTION_NAME = 64,
	KEPT_FLAGS = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS,
};

uint32_t symbol_sections_find(const struct symbol_sections *sections, const struct game *game,
                              const struct symbol *symbol, uint64_t address)
{
	const struct symbol_section *items = sections->list.items;
	size_t low = 0;

	if (game_is_wasm(game))
		return symbol->role == SYMBOL_SLOT;
	for (size_t count = sections->sorted_count; count > 1; count -= count / 2)
		if (items[low + count / 2].va <= address)
			low += count / 2;
	return sections->sorted_count && address - items[low].va < items[low].size ? (uint32_t)low
	                                                                           : NONE;
}

/* gdb moves a debug file to where its library is loaded by matching the sections' names. */
static void copy_elf_sections(struct symbol_sections *sections, const struct binary *binary,
                              bool thread_storage)
{
	struct span file = binary->details->file;
	struct elf_headers headers;
	struct error unused;
	uint64_t end = 0;

	if (binary->format != BINARY_ELF || binary->is_dump ||
	    !elf_headers_read(file, &headers, &unused))
		return;
	struct span names =
		span_from(file, elf_headers_section(&headers, headers.names_section).offset);
	for (size_t i = 0; i < MINIMUM(headers.section_count, LIMIT_SEGMENT_COUNT); i++) {
		struct elf_section from = elf_headers_section(&headers, i);
		struct symbol_section to = { SPAN_EMPTY, from.flags & KEPT_FLAGS, from.va,
			                     from.size };

		if (!(from.flags & SHF_ALLOC) || !(from.flags & SHF_TLS) == thread_storage ||
		    !span_cstring(span_from(names, from.name), LONGEST_SECTION_NAME, &to.name))
			continue;
		if (span_is(to.name, ".note.gnu.build-id"))
			sections->note_va = from.va;
		else if (thread_storage)
			(void)vector_push(&sections->list, to);
		else if (from.va >= end && binary_is_mapped(binary, from.va, from.size) &&
		         vector_push(&sections->list, to))
			end = from.va + from.size;
	}
}

/* Whether the binary's section headers can be trusted. A game runs without them, so protectors fill
 * them with nonsense. */
static bool hold_every_symbol(const struct symbol_sections *sections, const struct view *view)
{
	const struct symbol_table *table = symbol_table_of(view);
	const struct game *game = view->game;

	for (size_t i = 0; table && i < table->symbols.count; i++) {
		const struct symbol *symbol = &table->symbols.items[i];
		bool is_slot = symbol->role == SYMBOL_SLOT;
		uint32_t found = symbol_sections_find(sections, game, symbol,
		                                      is_slot ? usage_slots_at(game, symbol->row).va
		                                              : game->binary->base + symbol->key);

		if (found == NONE ||
		    !(sections->list.items[found].flags & SHF_EXECINSTR) != is_slot)
			return false;
	}
	return true;
}

static bool add_section(struct symbol_sections *sections, const char *name, uint64_t flags,
                        uint64_t va, uint64_t size)
{
	return vector_push(&sections->list,
	                   (struct symbol_section){ span_of(name), SHF_ALLOC | flags, va, size });
}

static bool add_segment(struct symbol_sections *sections, const struct segment *segment)
{
	if (segment->executable)
		return add_section(sections, ".text", SHF_EXECINSTR, segment->va, segment->size);
	return add_section(sections, segment->writable ? ".data" : ".rodata",
	                   segment->writable ? SHF_WRITE : 0, segment->va, segment->size);
}

static bool list_sections(struct symbol_sections *sections, const struct view *view)
{
	const struct binary *binary = view->game->binary;

	/* WebAssembly's linear memory is separate from its code. Thread storage is the only
	 * separate address space that ELF has, so it stands in. */
	if (game_is_wasm(view->game))
		return add_section(sections, ".text", SHF_EXECINSTR, 0,
		                   binary->details->file.size) &&
		       add_section(sections, ".tbss", SHF_WRITE | SHF_TLS, 0,
		                   binary->segments[0].va + binary->segments[0].size);
	copy_elf_sections(sections, binary, false);
	sections->sorted_count = sections->list.count;
	copy_elf_sections(sections, binary, true);
	if (sections->sorted_count && hold_every_symbol(sections, view))
		return true;
	sections->list.count = sections->note_va = 0;
	sections->sorted_count = binary->segment_count;
	for (size_t i = 0; i < binary->segment_count; i++)
		if (!add_segment(sections, &binary->segments[i]))
			return false;
	return true;
}

static void destroy_sections(void *index)
{
	vector_deinit(&((struct symbol_sections *)index)->list);
	free(index);
}

static void *create_sections(const void *owner)
{
	const struct view *view = owner;
	struct symbol_sections *sections = memory_new(struct symbol_sections, 1);

	if (!sections || !view->game->binary || list_sections(sections, view))
		return sections;
	destroy_sections(sections);
	return NULL;
}

const struct symbol_sections *symbol_sections_of(const struct view *view)
{
	static struct lazy_kind kind = { .create = create_sections, .destroy = destroy_sections };

	return view_index(view, &kind);
}
