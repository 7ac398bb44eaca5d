#include "elf_image.h"

enum {
	PACKED_RELA = 0x60000011,
	PACKED_RELA_SIZE = 0x60000012,
	SECTIONS = DATA_OFFSET + DATA_SIZE,
};

static struct image elf;

TEST(addresses_lead_to_bytes_zero_fill_and_offsets)
{
	struct span text = SPAN_EMPTY;

	elf_image_init(&elf, EM_AARCH64);
	PUT_TEXT_AT(&elf, DATA_OFFSET + DATA_SIZE - 2, "ok");
	struct binary *binary = image_open(&elf, 0);

	assert_string_equal(binary_format_name(binary), "elf");
	assert_string_equal(binary_cpu_name(binary), "arm64");
	assert_int_equal(binary_word(binary, DATA + DATA_SIZE - 2), 'o' | 'k' << 8);
	assert_true(binary_cstring(binary, DATA + DATA_SIZE - 2, 3, &text) && span_is(text, "ok"));
	assert_false(binary_cstring(binary, DATA + DATA_SIZE - 2, 2, &text));
	assert_false(binary_cstring(binary, CODE + 0xff0, 64, &text));
	assert_true(binary_is_mapped(binary, DATA, DATA_SIZE + ZERO_FILL));
	assert_false(binary_is_mapped(binary, DATA, DATA_SIZE + ZERO_FILL + 1));
	assert_int_equal(look_up(binary_offset_of, binary, DATA + 8), DATA_OFFSET + 8);
	assert_int_equal(look_up(binary_offset_of, binary, DATA + DATA_SIZE), NOT_FOUND);
	assert_int_equal(look_up(binary_va_of, binary, DATA_OFFSET + 8), DATA + 8);
	assert_true(binary_is_code_pointer(binary, CODE + 4));
	assert_false(binary_is_code_pointer(binary, CODE + 2));
	assert_false(binary_is_code_pointer(binary, DATA));
	assert_null(binary_packing_sign(binary));
	binary_close(binary);
}

TEST(rela_changes_a_copy_of_the_data_alone)
{
	elf_image_init(&elf, EM_X86_64);
	PUT_AT(&elf, DATA_OFFSET + 24, 8, 77);
	PUT_AT(&elf, RELOCATIONS, 8, DATA, R_X86_64_RELATIVE, CODE);
	PUT(&elf, 8, DATA + 8, relocation_info(&elf, DEFINED, R_X86_64_64), 16);
	PUT(&elf, 8, DATA + 16, relocation_info(&elf, DEFINED, R_X86_64_GLOB_DAT), 0);
	PUT(&elf, 8, DATA + 24, relocation_info(&elf, IMPORT, R_X86_64_64), 16);
	PUT(&elf, 8, DATA + DATA_SIZE - 7, R_X86_64_RELATIVE, UINT64_MAX);
	link_relocations(&elf, DT_RELA, DT_RELASZ);
	struct image before = elf;
	struct binary *binary = image_open(&elf, 0);

	assert_int_equal(binary_word(binary, DATA), CODE);
	assert_int_equal(binary_word(binary, DATA + 8), DEFINED_VALUE + 16);
	assert_int_equal(binary_word(binary, DATA + 16), DEFINED_VALUE);
	assert_int_equal(binary_word(binary, DATA + 24), 0);
	assert_int_equal(binary_word(binary, DATA + DATA_SIZE - 8), 0);
	assert_memory_equal(elf.bytes, before.bytes, elf.size);
	assert_ptr_equal(binary_bytes(binary, CODE).data, elf.bytes + CODE);
	binary_close(binary);
}

TEST(rel_adds_the_word_in_place_also_in_code)
{
	elf_image_init(&elf, EM_386);
	PUT_AT(&elf, DATA_OFFSET, 4, CODE, 8, 99);
	PUT_AT(&elf, CODE + 1, 4, -4);
	PUT_AT(&elf, RELOCATIONS, 4, DATA, R_386_RELATIVE);
	PUT(&elf, 4, DATA + 4, relocation_info(&elf, DEFINED, R_386_32));
	PUT(&elf, 4, DATA + 8, relocation_info(&elf, DEFINED, R_386_GLOB_DAT));
	PUT(&elf, 4, CODE + 1, relocation_info(&elf, 3, R_386_PC32));
	link_relocations(&elf, DT_REL, DT_RELSZ);
	struct binary *binary = image_open(&elf, 0);

	assert_int_equal(binary_word(binary, DATA), CODE);
	assert_int_equal(binary_word(binary, DATA + 4), DEFINED_VALUE + 8);
	assert_int_equal(binary_word(binary, DATA + 8), DEFINED_VALUE);
	assert_int_equal(CODE + 5 + binary_word(binary, CODE + 1), CODE + 0x10);
	binary_close(binary);
}

static void pack(struct span groups)
{
	elf_image_init(&elf, EM_X86_64);
	PUT_TEXT_AT(&elf, RELOCATIONS, "APS2");
	put_span(&elf, groups);
	link_relocations(&elf, PACKED_RELA, PACKED_RELA_SIZE);
}

TEST(packed_groups_share_and_accumulate)
{
	static const uint64_t expected[] = { 0x10, 0x10, 0x15, 0x13, 0, 1 };

	pack(BYTES("\x06\xf8\xdf\x00"             /* six, from DATA - 8 */
	           "\x02\x0f\x08\x08\x10"         /* sharing everything */
	           "\x02\x09\x08\x08\x05\x08\x7e" /* sharing their kind */
	           "\x01\x00\x08\x08"             /* without addends */
	           "\x01\x08\x08\x08\x01"));
	struct binary *binary = image_open(&elf, 0);

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(binary_word(binary, DATA + 8 * i), expected[i]);
	binary_close(binary);
}

TEST(packed_counts_are_bounded_by_the_file)
{
	pack(BYTES("\xff\xff\xff\xff\xff\x0f\x00\xff\xff\xff\xff\xff\x0f\x03\x08\x08"));
	assert_refused(&elf, ERROR_DAMAGED, "packed relocations");
	pack(BYTES("\x01\x00\x02\x03\x08\x08"));
	assert_refused(&elf, ERROR_DAMAGED, "packed relocations");
	pack(BYTES("\x02\x00\x02\x00\x08\x08"));
	assert_refused(&elf, ERROR_DAMAGED, "packed relocations");
}

TEST(symbols_are_counted_by_either_hash_table)
{
	elf_image_init(&elf, EM_ARM);
	for (int is_gnu = 0; is_gnu < 2; is_gnu++) {
		struct binary *binary = image_open(&elf, 0);
		assert_symbols(binary, "table=3600 function=1010 ");
		binary_close(binary);
		PUT_AT(&elf, DATA_OFFSET + DYNAMIC_DISTANCE, 4, DT_GNU_HASH);
		PUT_AT(&elf, HASH, 4, 1, 2, 1, 0, /* filter */ 0, /* bucket */ 2, /* chain */ 0x10,
		       0x21);
	}
}

static void put_section(uint32_t name, uint32_t type, uint64_t flags, uint64_t place, uint64_t size,
                        uint32_t link)
{
	PUT(&elf, 4, name, type);
	PUT(&elf, 8, flags, place, place, size, link, 0, 0);
}

static void link_sections(unsigned names_section)
{
	size_t count = (elf.at - SECTIONS) / sizeof(Elf64_Shdr);

	PUT_AT(&elf, offsetof(Elf64_Ehdr, e_shoff), 8, SECTIONS);
	PUT_AT(&elf, offsetof(Elf64_Ehdr, e_shentsize), 2, sizeof(Elf64_Shdr), count,
	       names_section);
}

TEST(sections_tell_constants_from_code_and_add_symbols)
{
	elf_image_init(&elf, EM_AARCH64);
	elf.at = TABLE;
	put_symbol(&elf, 14, CODE + 0x200, STT_FUNC, 1);
	put_symbol(&elf, 23, CODE + 0x204, STT_NOTYPE, 1);
	elf.at = SECTIONS;
	put_section(0, SHT_STRTAB, 0, NAMES, 0x40, 0);
	put_section(0, SHT_PROGBITS, SHF_ALLOC, CODE + 0x10, 0xf0, 0);
	put_section(0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, CODE + 0x100, 0x700, 0);
	put_section(0, SHT_PROGBITS, SHF_ALLOC, CODE + 0x800, 0x100, 0);
	put_section(0, SHT_SYMTAB, 0, TABLE, 2 * sizeof(Elf64_Sym), 0);
	link_sections(0);
	struct binary *binary = image_open(&elf, 0);

	assert_false(binary_is_code_pointer(binary, CODE + 0xfc));
	assert_true(binary_is_code_pointer(binary, CODE + 0x100));
	assert_true(binary_is_code_pointer(binary, CODE + 0x7fc));
	assert_false(binary_is_code_pointer(binary, CODE + 0x800));
	assert_int_equal(look_up(binary_offset_of, binary, CODE + 0xfff), CODE + 0xfff);
	assert_symbols(binary, "table=3600 function=1010 function=1200 ");
	binary_close(binary);
}

/* A common entry with a personality routine, then two functions, the later one first. */
static void put_frames(void)
{
	elf_image_init(&elf, EM_X86_64);
	PUT_AT(&elf, TABLE, 4, 28, 0);
	PUT_TEXT(&elf, "\x01zPLR\0\x01\x78\x10\x07\x9b....\x1b\x1b");
	PUT_AT(&elf, TABLE + 32, 4, 12, 36, CODE + 0x40 - (TABLE + 40), 0x20);
	PUT(&elf, 4, 12, 52, CODE - (TABLE + 56), 0x30);
}

static void check_frames(void)
{
	struct binary *binary = image_open(&elf, 0);

	assert_function_bounds(binary, "1000+ 1030 1040+ 1060 ");
	assert_int_equal(look_up(binary_function_bound, binary, 0), CODE);
	assert_int_equal(look_up(binary_function_bound, binary, CODE), CODE + 0x30);
	assert_int_equal(look_up(binary_function_bound, binary, CODE + 0x30), CODE + 0x40);
	assert_int_equal(look_up(binary_function_bound, binary, CODE + 0x5f), CODE + 0x60);
	assert_int_equal(look_up(binary_function_bound, binary, CODE + 0x60), NOT_FOUND);
	binary_close(binary);
}

TEST(frames_bound_functions_with_and_without_a_search_table)
{
	const uint64_t header = TABLE + 0x100;

	put_frames();
	PUT_AT(&elf, header, 1, 1, 0x1b, 0x03, 0x3b);
	PUT(&elf, 4, 0, 2, CODE - header, TABLE + 48 - header, CODE + 0x40 - header,
	    TABLE + 32 - header);
	put_program(&elf, 4, PT_GNU_EH_FRAME, PF_R, header, header, 28, 28);
	check_frames();

	put_frames();
	elf.at = SECTIONS;
	put_section(0, SHT_STRTAB, 0, NAMES, 0x40, 0);
	put_section(26, SHT_PROGBITS, SHF_ALLOC, TABLE, 64, 0);
	link_sections(0);
	check_frames();
}

TEST(the_build_id_follows_other_notes)
{
	elf_image_init(&elf, EM_ARM);
	PUT_AT(&elf, TABLE, 4, 8, 1, 1);
	PUT_TEXT(&elf, "Android\0x\0\0\0");
	PUT(&elf, 4, 4, 6, NT_GNU_BUILD_ID);
	PUT_TEXT(&elf, "GNU\0abcdef");
	put_program(&elf, 4, PT_NOTE, PF_R, TABLE, TABLE, 48, 48);
	struct binary *binary = image_open(&elf, 0);

	assert_true(span_is(binary->build_id, "abcdef"));
	binary_close(binary);
}

TEST(impossible_segments_are_refused)
{
	elf_image_init(&elf, EM_AARCH64);
	put_program(&elf, 4, PT_LOAD, PF_R, 0, CODE + 8, 8, 8);
	assert_refused(&elf, ERROR_DAMAGED, "overlaps");
	put_program(&elf, 4, PT_LOAD, PF_R, 0, UINT64_MAX - 4, 8, 8);
	assert_refused(&elf, ERROR_DAMAGED, "end of memory");
	put_program(&elf, 4, PT_LOAD, PF_R, 0, 0x10000, 8, (uint64_t)1 << 40);
	assert_refused(&elf, ERROR_LIMIT, "4 GiB");
	put_program(&elf, 3, PT_LOAD, PF_R, 0, 0x10000, elf.size, elf.size);
	put_program(&elf, 4, PT_LOAD, PF_R, 0, 0x20000, elf.size, elf.size);
	assert_refused(&elf, ERROR_DAMAGED, "many times");
}

TEST(a_cut_file_says_so)
{
	elf_image_init(&elf, EM_ARM);
	assert_every_cut_is_refused(&elf, elf.size);
}

static void assert_sign(const char *expected)
{
	struct binary *binary = image_open(&elf, 0);

	assert_string_equal(binary_packing_sign(binary), expected);
	binary_close(binary);
}

TEST(packing_leaves_signs)
{
	uint64_t random = 1;

	elf_image_init(&elf, EM_AARCH64);
	for (size_t i = 0; i < 0x1000; i++) {
		random = random * 6364136223846793005u + 1;
		elf.bytes[CODE + i] = random >> 56;
	}
	assert_sign("its code looks like random bytes");
	memset(elf.bytes + CODE, 0, 0x1000);
	assert_sign("its code is all zeros");
	memset(elf.bytes + DATA_OFFSET, 0, DATA_SIZE);
	assert_sign("its dynamic table is wiped or scrambled");
	PUT_TEXT_AT(&elf, TABLE, "UPX!");
	assert_sign("it is packed with UPX");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_lead_to_bytes_zero_fill_and_offsets),
		cmocka_unit_test(rela_changes_a_copy_of_the_data_alone),
		cmocka_unit_test(rel_adds_the_word_in_place_also_in_code),
		cmocka_unit_test(packed_groups_share_and_accumulate),
		cmocka_unit_test(packed_counts_are_bounded_by_the_file),
		cmocka_unit_test(symbols_are_counted_by_either_hash_table),
		cmocka_unit_test(sections_tell_constants_from_code_and_add_symbols),
		cmocka_unit_test(frames_bound_functions_with_and_without_a_search_table),
		cmocka_unit_test(the_build_id_follows_other_notes),
		cmocka_unit_test(impossible_segments_are_refused),
		cmocka_unit_test(a_cut_file_says_so),
		cmocka_unit_test(packing_leaves_signs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
