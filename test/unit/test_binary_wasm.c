#include "binary/wasm/wasm.h"
#include "image.h"

enum {
	TYPES = 1,
	IMPORTS = 2,
	FUNCTIONS = 3,
	EXPORTS = 7,
	START = 8,
	ELEMENTS = 9,
	CODE = 10,
	DATA = 11,
};

static struct image module;

/* Returns the offset of its content. */
static size_t put_section(uint8_t id, struct span content)
{
	PUT(&module, 1, id, content.size);
	put_span(&module, content);
	return module.at - content.size;
}

/* An import and two functions of the type vi, then two of the type ifd. */
static void module_init(void)
{
	module = (struct image){ 0 };
	PUT_TEXT(&module, "\0asm\1\0\0\0");
	put_section(TYPES, BYTES("\2\x60\1\x7f\0\x60\2\x7d\x7c\1\x7f"));
	put_section(IMPORTS,
	            BYTES("\4\1e\1m\2\0\2\1e\1t\1\x70\1\7\7\1e\x09tableBase\3\x7f\0\1e\3log\0\0"));
	put_section(FUNCTIONS, BYTES("\4\0\0\1\1"));
}

static size_t put_code(void)
{
	return put_section(CODE, BYTES("\4\2\0\x0b\3\0\1\x0b\2\0\x0b\x82\x80\x80\x80\0\0\x0b"));
}

static uint64_t resolve(const struct binary *binary, uint64_t pointer, const char *signature)
{
	uint32_t function;

	return wasm_resolve_pointer(binary, pointer, signature, &function) ? function : NOT_FOUND;
}

TEST(functions_have_bodies_names_and_signatures)
{
	struct wasm_signature signature = { 0 };
	struct wasm_body body = { 0 };
	uint32_t function = 0;

	module_init();
	put_section(EXPORTS, BYTES("\3\1x\0\1\1y\0\2\1z\2\3"));
	size_t code = put_code();
	put_section(0, BYTES("\4name\1\7\1\2\4long"));
	struct binary *binary = image_open(&module, 0);

	assert_int_equal(wasm_function_count(binary), 5);
	assert_false(wasm_function_body(binary, 0, &body) || wasm_function_body(binary, 5, &body));
	assert_true(wasm_function_body(binary, 2, &body) &&
	            span_equal(body.bytes, BYTES("\0\1\x0b")));
	assert_int_equal(body.offset, code + 5);
	assert_true(wasm_function_body(binary, 4, &body) && body.bytes.size == 2);
	assert_true(wasm_function_at(binary, code + 7, &function) && function == 2);
	assert_false(wasm_function_at(binary, code + 8, &function));
	assert_true(span_is(wasm_function_name(binary, 0), "log"));
	assert_true(span_is(wasm_function_name(binary, 1), "x"));
	assert_true(span_is(wasm_function_name(binary, 2), "long"));
	assert_int_equal(wasm_function_name(binary, 3).size, 0);
	assert_true(wasm_function_signature(binary, 3, &signature));
	assert_true(span_is(signature.params, "\x7d\x7c") && span_is(signature.results, "\x7f"));
	assert_false(wasm_type_signature(binary, 2, &signature));
	binary_close(binary);
}

TEST(a_pointer_indexes_the_table)
{
	module_init();
	put_section(ELEMENTS, BYTES("\3\0\x41\1\x0b\2\4\0" /* from 1 */
	                            "\1\0\1\2"             /* passive */
	                            "\4\x41\4\x0b\1\xd2\3\x0b"));
	put_code();
	struct binary *binary = image_open(&module, 0);

	assert_false(wasm_numbers_by_signature(binary));
	assert_int_equal(resolve(binary, 0, NULL), NOT_FOUND);
	assert_int_equal(resolve(binary, 1, NULL), 4);
	assert_int_equal(resolve(binary, 2, NULL), 0);
	assert_int_equal(resolve(binary, 4, NULL), 3);
	/* The table has 7 entries, and another module may fill those that are empty. */
	assert_int_equal(resolve(binary, 3, NULL), NOT_FOUND);
	assert_true(wasm_pointer_is_absent(binary, 3) && wasm_pointer_is_absent(binary, 6));
	assert_false(wasm_pointer_is_absent(binary, 0) || wasm_pointer_is_absent(binary, 4));
	assert_false(binary_is_code_pointer(binary, 7));
	binary_close(binary);
}

TEST(old_modules_number_each_signature)
{
	module_init();
	put_section(ELEMENTS, BYTES("\1\0\x23\0\x0b\6\1\2\0\1\3\4"));
	put_code();
	struct binary *binary = image_open(&module, 0);

	assert_true(wasm_numbers_by_signature(binary));
	assert_int_equal(resolve(binary, 1, "vi"), 2);
	assert_int_equal(resolve(binary, 2, "vi"), 0);
	assert_int_equal(resolve(binary, 3, "vi"), NOT_FOUND);
	assert_int_equal(resolve(binary, 1, "ifd"), 4);
	assert_int_equal(resolve(binary, 2, "ifd"), NOT_FOUND);
	assert_int_equal(resolve(binary, 1, "vii"), NOT_FOUND);
	binary_close(binary);
}

TEST(gaps_and_the_rest_of_the_memory_are_zero)
{
	module_init();
	put_code();
	size_t data = put_section(DATA, BYTES("\2\0\x41\x13\x0b\1\x22\2\0\x41\x10\x0b\1\x11"));
	struct binary *binary = image_open(&module, 0);

	assert_int_equal(span_uint(binary_bytes(binary, 0x10), 0, 8), 0x22000011);
	assert_true(binary_is_mapped(binary, 0, 2 << 16));
	assert_false(binary_is_mapped(binary, 2 << 16, 1));
	assert_int_equal(look_up(binary_offset_of, binary, 0x13), data + 6);
	assert_int_equal(look_up(binary_offset_of, binary, 0x11), NOT_FOUND);
	assert_int_equal(look_up(binary_va_of, binary, data + 13), 0x10);
	assert_int_equal(look_up(binary_va_of, binary, data + 7), NOT_FOUND);
	binary_close(binary);
}

TEST(the_start_function_places_passive_segments)
{
	module_init();
	put_section(START, BYTES("\1"));
	put_section(CODE, BYTES("\1\x1a\0"
	                        "\x41\x20\x41\0\x41\1\xfc\x08\1\0"
	                        "\x41\x21\x41\x21\x24\1\x41\0\x41\2\xfc\x08\0\0\x0b"));
	put_section(DATA, BYTES("\3\1\2yz\1\1x\1\1!"));
	struct binary *binary = image_open(&module, 0);
	struct span text;

	assert_true(binary_cstring(binary, 0x20, 16, &text) && span_is(text, "xyz"));
	assert_int_equal(binary_word(binary, 0), 0);
	binary_close(binary);
}

static void assert_section_refused(uint8_t id, struct span content, enum error_kind kind,
                                   const char *words)
{
	module_init();
	put_code();
	put_section(id, content);
	assert_refused(&module, kind, words);
}

TEST(a_few_bytes_cannot_ask_for_gigabytes)
{
	assert_section_refused(DATA, BYTES("\1\0\x41\x70\x0b\1x"), ERROR_LIMIT, "64 MiB");
	assert_section_refused(ELEMENTS, BYTES("\1\0\x41\x70\x0b\1\1"), ERROR_LIMIT,
	                       "function table");
	assert_section_refused(CODE, BYTES("\xff\xff\xff\xff\x0f"), ERROR_DAMAGED, "code section");
}

TEST(a_cut_file_says_so)
{
	module_init();
	assert_refused(&module, ERROR_DAMAGED, "cut short");
	put_code();
	module.size--;
	assert_refused(&module, ERROR_DAMAGED, "cut short");
	assert_every_cut_is_refused(&module, 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_have_bodies_names_and_signatures),
		cmocka_unit_test(a_pointer_indexes_the_table),
		cmocka_unit_test(old_modules_number_each_signature),
		cmocka_unit_test(gaps_and_the_rest_of_the_memory_are_zero),
		cmocka_unit_test(the_start_function_places_passive_segments),
		cmocka_unit_test(a_few_bytes_cannot_ask_for_gigabytes),
		cmocka_unit_test(a_cut_file_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
