/*
 * symbols.elf: what `objcopy --only-keep-debug` would leave of an unstripped binary. The first
 * chunk has the headers, the build id and the sections' names; then come the symbols' chunks
 * twice, as .symtab and as .strtab.
 */
#include "export/export.h"
#include "export/symbols/name.h"
#include "export/symbols/sections.h"

#include <elf.h>

enum {
	LONGEST_BUILD_ID = 256,
	NOTE_HEADER_SIZE = 16,
	TABLE_SECTIONS = 3, /* .shstrtab, .symtab and .strtab, which come last */
};

struct elf_writer {
	struct buffer *out;
	const struct game *game;
	const struct symbol_table *table;
	const struct symbol_sections *sections;
	struct span build_id;
	unsigned word;
};

/* Where the parts lie in the file. */
struct elf_plan {
	size_t program_count, section_count;
	uint64_t programs, sections, note, section_names, symbols, symbol_names, end;
};

static void put(const struct elf_writer *elf, uint64_t value, unsigned width)
{
	uint8_t bytes[8];

	for (unsigned i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)(value >> 8 * i);
	buffer_bytes(elf->out, bytes, width);
}

#define SIZE_OF(elf, part) ((elf)->word == 8 ? sizeof(Elf64_##part) : sizeof(Elf32_##part))

static size_t segment_count(const struct elf_writer *elf)
{
	return elf->game->binary && !game_is_wasm(elf->game) ? elf->game->binary->segment_count : 0;
}

static const char own_names[] = "\0.note.gnu.build-id\0.shstrtab\0.symtab\0.strtab";

static uint32_t own_name(const char *name)
{
	return (uint32_t)span_find((struct span){ (const uint8_t *)own_names, sizeof(own_names) },
	                           span_of(name));
}

static struct elf_plan plan_file(const struct elf_writer *elf, uint32_t chunks)
{
	bool has_note = elf->build_id.size;
	struct elf_plan plan = {
		.program_count = segment_count(elf) + has_note,
		.section_count = 1 + elf->sections->list.count + has_note + TABLE_SECTIONS,
		.programs = SIZE_OF(elf, Ehdr),
	};

	plan.sections = plan.programs + plan.program_count * SIZE_OF(elf, Phdr);
	plan.note = plan.sections + plan.section_count * SIZE_OF(elf, Shdr);
	plan.section_names =
		plan.note + (has_note ? NOTE_HEADER_SIZE + (elf->build_id.size + 3) / 4 * 4 : 0);
	plan.symbols = plan.section_names + sizeof(own_names);
	for (size_t i = 0; i < elf->sections->list.count; i++)
		plan.symbols += elf->sections->list.items[i].name.size + 1;
	plan.symbols = (plan.symbols + 7) / 8 * 8;
	plan.symbol_names = plan.symbols + (1 + elf->table->symbols.count) * SIZE_OF(elf, Sym);
	plan.end = plan.symbol_names + 1 + elf->table->name_starts[chunks];
	return plan;
}

static void write_file_header(const struct elf_writer *elf, const struct elf_plan *plan)
{
	static const uint16_t machines[] = {
		[CPU_X86] = EM_386,       [CPU_X86_64] = EM_X86_64, [CPU_ARM] = EM_ARM,
		[CPU_ARM64] = EM_AARCH64, [CPU_WASM] = EM_NONE,
	};
	enum binary_cpu cpu = elf->game->binary ? elf->game->binary->cpu : CPU_OTHER;
	const uint8_t identity[EI_NIDENT] = {
		ELFMAG0,     ELFMAG1,    ELFMAG2, ELFMAG3, elf->word == 8 ? ELFCLASS64 : ELFCLASS32,
		ELFDATA2LSB, EV_CURRENT,
	};

	buffer_bytes(elf->out, identity, sizeof(identity));
	put(elf, ET_DYN, 2);
	put(elf, machines[cpu], 2);
	put(elf, EV_CURRENT, 4);
	put(elf, 0, elf->word); /* entry point */
	put(elf, plan->program_count ? plan->programs : 0, elf->word);
	put(elf, plan->sections, elf->word);
	put(elf, cpu == CPU_ARM ? EF_ARM_EABI_VER5 : 0, 4);
	put(elf, SIZE_OF(elf, Ehdr), 2);
	put(elf, SIZE_OF(elf, Phdr), 2);
	put(elf, plan->program_count, 2);
	put(elf, SIZE_OF(elf, Shdr), 2);
	put(elf, plan->section_count, 2);
	put(elf, plan->section_count - TABLE_SECTIONS, 2);
}

static void write_program(const struct elf_writer *elf, Elf64_Phdr program)
{
	put(elf, program.p_type, 4);
	if (elf->word == 8)
		put(elf, program.p_flags, 4);
	put(elf, program.p_offset, elf->word);
	put(elf, program.p_vaddr, elf->word);
	put(elf, program.p_vaddr, elf->word);
	put(elf, program.p_filesz, elf->word);
	put(elf, program.p_memsz, elf->word);
	if (elf->word == 4)
		put(elf, program.p_flags, 4);
	put(elf, program.p_align, elf->word);
}

static void write_programs(const struct elf_writer *elf, const struct elf_plan *plan)
{
	for (size_t i = 0; i < segment_count(elf); i++) {
		const struct segment *segment = &elf->game->binary->segments[i];

		write_program(elf, (Elf64_Phdr){ .p_type = PT_LOAD,
		                                 .p_flags = PF_R | (segment->writable ? PF_W : 0) |
		                                            (segment->executable ? PF_X : 0),
		                                 .p_vaddr = segment->va,
		                                 .p_memsz = segment->size,
		                                 .p_align = 1 });
	}
	if (elf->build_id.size)
		write_program(elf, (Elf64_Phdr){ .p_type = PT_NOTE,
		                                 .p_flags = PF_R,
		                                 .p_offset = plan->note,
		                                 .p_filesz = plan->section_names - plan->note,
		                                 .p_align = 4 });
}

static void write_section(const struct elf_writer *elf, Elf64_Shdr section)
{
	put(elf, section.sh_name, 4);
	put(elf, section.sh_type, 4);
	put(elf, section.sh_flags, elf->word);
	put(elf, section.sh_addr, elf->word);
	put(elf, section.sh_offset, elf->word);
	put(elf, section.sh_size, elf->word);
	put(elf, section.sh_link, 4);
	put(elf, section.sh_info, 4);
	put(elf, section.sh_addralign, elf->word);
	put(elf, section.sh_entsize, elf->word);
}

static Elf64_Shdr own_section(const char *name, uint32_t type, uint64_t start, uint64_t end)
{
	return (Elf64_Shdr){ .sh_name = own_name(name),
		             .sh_type = type,
		             .sh_offset = start,
		             .sh_size = end - start,
		             .sh_addralign = type == SHT_STRTAB ? 1 : 4 };
}

static void write_sections(const struct elf_writer *elf, const struct elf_plan *plan)
{
	uint32_t name = sizeof(own_names);

	write_section(elf, (Elf64_Shdr){ 0 });
	for (size_t i = 0; i < elf->sections->list.count; i++) {
		const struct symbol_section *section = &elf->sections->list.items[i];

		write_section(elf, (Elf64_Shdr){ .sh_name = name,
		                                 .sh_type = SHT_NOBITS,
		                                 .sh_flags = section->flags,
		                                 .sh_addr = section->va,
		                                 .sh_size = section->size,
		                                 .sh_addralign = 1 });
		name += (uint32_t)section->name.size + 1;
	}
	Elf64_Shdr note =
		own_section(".note.gnu.build-id", SHT_NOTE, plan->note, plan->section_names);
	note.sh_addr = elf->sections->note_va;
	note.sh_flags = note.sh_addr ? SHF_ALLOC : 0;
	if (elf->build_id.size)
		write_section(elf, note);
	write_section(elf,
	              own_section(".shstrtab", SHT_STRTAB, plan->section_names, plan->symbols));

	Elf64_Shdr symbols = own_section(".symtab", SHT_SYMTAB, plan->symbols, plan->symbol_names);
	symbols.sh_link = (uint32_t)plan->section_count - 1;
	symbols.sh_info = 1; /* only the null symbol is local */
	symbols.sh_addralign = elf->word;
	symbols.sh_entsize = SIZE_OF(elf, Sym);
	write_section(elf, symbols);
	write_section(elf, own_section(".strtab", SHT_STRTAB, plan->symbol_names, plan->end));
}

static void pad_to(const struct elf_writer *elf, uint64_t size)
{
	while (elf->out->size < size && !elf->out->failed)
		buffer_char(elf->out, 0);
}

static void write_start(const struct elf_writer *elf, uint32_t chunks)
{
	struct elf_plan plan = plan_file(elf, chunks);
	size_t start = elf->out->size;

	elf->out->failed |= plan.end > UINT32_MAX; /* a name's offset has 32 bits */
	write_file_header(elf, &plan);
	write_programs(elf, &plan);
	write_sections(elf, &plan);
	if (elf->build_id.size) {
		put(elf, sizeof(ELF_NOTE_GNU), 4);
		put(elf, elf->build_id.size, 4);
		put(elf, NT_GNU_BUILD_ID, 4);
		buffer_bytes(elf->out, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU));
		buffer_span(elf->out, elf->build_id);
	}
	pad_to(elf, start + plan.section_names);
	buffer_bytes(elf->out, own_names, sizeof(own_names));
	for (size_t i = 0; i < elf->sections->list.count; i++) {
		buffer_span(elf->out, elf->sections->list.items[i].name);
		buffer_char(elf->out, 0);
	}
	pad_to(elf, start + plan.symbols + SIZE_OF(elf, Sym));
}

static void write_symbol(const struct elf_writer *elf, const struct symbol_cursor *at,
                         uint64_t name)
{
	uint64_t value = at->extent.address | at->symbol->thumb;
	uint32_t section =
		symbol_sections_find(elf->sections, elf->game, at->symbol, at->extent.address);
	unsigned slot_type = game_is_wasm(elf->game) ? STT_TLS : STT_OBJECT;
	unsigned type = at->symbol->role == SYMBOL_SLOT ? slot_type : STT_FUNC;

	put(elf, name, 4);
	if (elf->word == 4) {
		put(elf, value, 4);
		put(elf, at->extent.size, 4);
	}
	put(elf, ELF64_ST_INFO(STB_GLOBAL, type), 1);
	put(elf, STV_DEFAULT, 1);
	put(elf, section == NONE ? SHN_ABS : section + 1, 2);
	if (elf->word == 8) {
		put(elf, value, 8);
		put(elf, at->extent.size, 8);
	}
}

static void write_symbols(const struct elf_writer *elf, const struct view *view, uint32_t chunk)
{
	uint64_t name = 1 + elf->table->name_starts[chunk];

	for (struct symbol_cursor at = symbol_cursor_at(view, chunk); symbol_cursor_next(&at);) {
		write_symbol(elf, &at, name);
		name += at.symbol->name_size + 1U;
	}
}

static void write_names(const struct elf_writer *elf, const struct view *view, uint32_t chunk)
{
	struct range rows = symbol_chunk(elf->table, chunk);

	if (!chunk)
		buffer_char(elf->out, 0);
	for (uint32_t i = 0; i < rows.count; i++) {
		symbol_write_name(elf->out, view, elf->table,
		                  &elf->table->symbols.items[rows.first + i], PLAIN_SYMBOL);
		buffer_char(elf->out, 0);
	}
}

static uint32_t chunk_count(const struct view *view, uint32_t argument)
{
	return 1 + 2 * symbol_chunk_count(view, argument);
}

static void render(struct buffer *out, const struct view *view, uint32_t argument, uint32_t chunk)
{
	const struct binary *binary = view->game->binary;
	uint32_t chunks = symbol_chunk_count(view, argument);
	struct elf_writer elf = {
		out,
		view->game,
		symbol_table_of(view),
		symbol_sections_of(view),
		binary && binary->build_id.size <= LONGEST_BUILD_ID ? binary->build_id : SPAN_EMPTY,
		binary ? binary->pointer_size : 8,
	};

	if (!elf.table || !elf.sections)
		return;
	if (!chunk)
		write_start(&elf, chunks);
	else if (chunk <= chunks)
		write_symbols(&elf, view, chunk - 1);
	else
		write_names(&elf, view, chunk - 1 - chunks);
}

const struct document symbols_elf_document = { "symbols.elf", 0, chunk_count, render };
