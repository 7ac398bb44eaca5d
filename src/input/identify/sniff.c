#include "input/identify/sniff.h"

#include "base/reader.h"

enum {
	FAT_SLICE_LIMIT = 30, /* Java classes share the magic, and have 45 or more here */
	SUBTYPE_ARM64E = 2,
	PE_CLR_DIRECTORY = 14,
	RELEASE_SEARCH_SIZE = 64,
	HEADER_SAMPLE_SIZE = 256,
};

/* Offsets within the executables' headers. */
enum {
	ELF_MACHINE_FIELD = 18,
	PE_HEADER_POINTER = 0x3c,
	PE_OPTIONAL_HEADER = 24,
	PE_DIRECTORY_COUNT_32 = 92,
	PE_DIRECTORY_COUNT_64 = 108,
};

#define PE_MAGIC_64 0x20bU
#define FAT_MAGIC_32 0xcafebabeU
#define FAT_MAGIC_64 0xcafebabfU
#define MACHO_MAGIC_32 0xfeedfaceU
#define MACHO_MAGIC_64 0xfeedfacfU
#define WASM_MAGIC 0x6d736100U /* \0asm */

#define MAGIC(text)                                       \
	{                                                 \
		(const uint8_t *)(text), sizeof(text) - 1 \
	}

static const struct {
	struct span magic;
	enum content_kind kind;
} signatures[] = {
	{ MAGIC("\xaf\x1b\xb1\xfa"), CONTENT_METADATA },
	{ MAGIC("UnityWebData1.0\0"), CONTENT_WEB_PACK },
	{ MAGIC("TuanjieWebData1.0\0"), CONTENT_WEB_PACK },
	{ MAGIC("PK\3\4"), CONTENT_ZIP },
	{ MAGIC("PK\5\6"), CONTENT_ZIP },
	{ MAGIC("version https://git-lfs"), CONTENT_LFS_POINTER },
};

/* Each format's number for each architecture. */
enum machine_column {
	MACHINE_ELF,
	MACHINE_PE,
	MACHINE_MACHO,
};

static const uint32_t machines[][3] = {
	[INPUT_ARCH_ARM64] = { 183, 0xaa64, 0x0100000c },
	[INPUT_ARCH_X86_64] = { 62, 0x8664, 0x01000007 },
	[INPUT_ARCH_ARM] = { 40, 0x1c4, 12 },
	[INPUT_ARCH_X86] = { 3, 0x14c, 7 },
};

static enum input_arch machine_arch(enum machine_column column, uint64_t number)
{
	for (enum input_arch arch = 0; arch < ARRAY_SIZE(machines); arch++)
		if (machines[arch][column] == number)
			return arch;
	return INPUT_ARCH_UNKNOWN;
}

static struct sniffed executable(enum content_kind kind, enum input_arch arch)
{
	return (struct sniffed){ .kind = kind, .arches = arch_bit(arch) };
}

struct fat_slice {
	enum input_arch arch;
	bool is_arm64e;
	uint64_t offset;
	uint64_t size;
};

/* The number of slices; 0 if this is no fat file. */
static size_t read_fat_slices(struct span head, struct fat_slice ret[FAT_SLICE_LIMIT])
{
	struct reader reader = reader_at(head, 0);
	uint64_t magic = reader_uint_big_endian(&reader, 4);
	uint64_t count = reader_uint_big_endian(&reader, 4);
	unsigned width = magic == FAT_MAGIC_64 ? 8 : 4;

	if ((magic != FAT_MAGIC_32 && magic != FAT_MAGIC_64) || count > FAT_SLICE_LIMIT)
		return 0;
	for (size_t i = 0; i < count; i++) {
		ret[i].arch = machine_arch(MACHINE_MACHO, reader_uint_big_endian(&reader, 4));
		ret[i].is_arm64e = (reader_uint_big_endian(&reader, 4) & 0xff) == SUBTYPE_ARM64E;
		ret[i].offset = reader_uint_big_endian(&reader, width);
		ret[i].size = reader_uint_big_endian(&reader, width);
		reader_skip(&reader, width);
	}
	return count;
}

static struct sniffed sniff_pe(struct span head)
{
	struct span header = span_from(head, span_uint(head, PE_HEADER_POINTER, 4));
	struct span optional = span_from(header, PE_OPTIONAL_HEADER);
	bool is_64_bit = span_uint(optional, 0, 2) == PE_MAGIC_64;
	struct span directories =
		span_from(optional, is_64_bit ? PE_DIRECTORY_COUNT_64 : PE_DIRECTORY_COUNT_32);

	if (span_uint(directories, 0, 4) > PE_CLR_DIRECTORY &&
	    span_uint(directories, 4 + PE_CLR_DIRECTORY * 8, 4))
		return (struct sniffed){ .kind = CONTENT_MANAGED };
	return executable(CONTENT_NATIVE, machine_arch(MACHINE_PE, span_uint(header, 4, 2)));
}

static struct sniffed sniff_executable(struct span head)
{
	struct fat_slice slices[FAT_SLICE_LIMIT];
	struct sniffed fat = { 0 };

	if (span_starts_with(head, "\177ELF"))
		return executable(CONTENT_NATIVE,
		                  machine_arch(MACHINE_ELF, span_uint(head, ELF_MACHINE_FIELD, 2)));
	if (span_starts_with(head, "MZ"))
		return sniff_pe(head);
	if (span_uint(head, 0, 4) == MACHO_MAGIC_32 || span_uint(head, 0, 4) == MACHO_MAGIC_64)
		return executable(CONTENT_NATIVE,
		                  machine_arch(MACHINE_MACHO, span_uint(head, 4, 4)));
	if (span_starts_with(head, "NSO0"))
		return executable(CONTENT_NSO, INPUT_ARCH_ARM64);
	if (span_uint(head, 0, 4) == WASM_MAGIC)
		return executable(CONTENT_WASM, INPUT_ARCH_WASM);
	for (size_t i = read_fat_slices(head, slices); i--;) {
		fat.kind = CONTENT_NATIVE;
		fat.arches |= arch_bit(slices[i].arch);
	}
	return fat;
}

static bool contains(struct span head, const char *text)
{
	return span_find(head, span_of(text)) != SIZE_MAX;
}

static enum content_kind sniff_text(struct span head)
{
	struct span start = span_first(head, 64);

	if (contains(head, "--platform=") && contains(head, "--target="))
		return CONTENT_BURST_MANIFEST;
	if (contains(start, "<html") || contains(start, "<!DOCTYPE html") ||
	    contains(start, "<!doctype html"))
		return CONTENT_WEB_PAGE;
	return CONTENT_UNKNOWN;
}

static struct sniffed describe_unknown(struct span head)
{
	struct span start = span_first(head, HEADER_SAMPLE_SIZE);
	size_t zeros = 0, letters = 0;
	bool has_control = false;

	for (size_t i = 0; i < start.size; i++) {
		uint8_t byte = start.data[i];

		zeros += byte == 0;
		letters += byte < 0x7f;
		has_control |= byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
	}
	return (struct sniffed){ .kind = sniff_text(head),
		                 .is_blank = span_is_zero(head),
		                 .is_text = !has_control && letters * 8 > start.size * 7,
		                 .is_scrambled = zeros * 16 < start.size };
}

struct sniffed sniff_content(struct span head)
{
	if (head.size < 8)
		return (struct sniffed){ .kind = head.size ? CONTENT_STUB : CONTENT_EMPTY };
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (span_equal(span_first(head, signatures[i].magic.size), signatures[i].magic))
			return (struct sniffed){ .kind = signatures[i].kind };
	struct sniffed content = sniff_executable(head);
	/* Executables are not looked up among the foreign formats, except for an AppImage, which is
	 * an ELF file with this mark. */
	bool is_marked = span_starts_with(span_from(head, 8), "AI\2");

	if (content.kind != CONTENT_UNKNOWN && !is_marked)
		return content;
	const struct format *format = format_of_head(head);

	if (format)
		return (struct sniffed){ .kind = CONTENT_FOREIGN, .format = format };
	return content.kind == CONTENT_UNKNOWN ? describe_unknown(head) : content;
}

bool sniff_slice(struct span file, enum input_arch arch, bool prefer_arm64e, struct span *ret,
                 struct error *err)
{
	struct fat_slice slices[FAT_SLICE_LIMIT];
	size_t count = read_fat_slices(file, slices);
	const struct fat_slice *best = NULL;

	*ret = file;
	if (!count)
		return true;
	for (size_t i = 0; i < count; i++)
		if (slices[i].arch == arch && (!best || best->is_arm64e != prefer_arm64e))
			best = &slices[i];
	if (!best || !best->size || !span_sub(file, best->offset, best->size, ret))
		return error_set(err, ERROR_DAMAGED, "cut short: the %s slice ends past the file",
		                 arch_label(arch));
	return true;
}

/* Takes a number off the front, and then one of the `separators` if there are any. */
static bool take_number(struct span *text, const char *separators)
{
	size_t digits = 0;

	while (digits < text->size && ascii_is_digit(text->data[digits]))
		digits++;
	*text = span_from(*text, digits);
	if (!digits || digits > 4 || !*separators)
		return digits && digits <= 4;
	bool separated =
		span_find_byte(span_of(separators), (uint8_t)span_uint(*text, 0, 1)) != SIZE_MAX;
	*text = span_from(*text, 1);
	return separated;
}

/* Such as 2021.3.4f1, or 2021.3.4f1c1 in China. A stripped build has 0.0.0. */
static bool is_release(struct span text)
{
	if (span_starts_with(text, "0") || !take_number(&text, ".") || !take_number(&text, ".") ||
	    !take_number(&text, "abfptx") || !take_number(&text, ""))
		return false;
	if (span_starts_with(text, "c")) {
		text = span_from(text, 1);
		return take_number(&text, "") && !text.size;
	}
	return !text.size;
}

bool sniff_release(struct span head, char ret[SNIFF_RELEASE_SIZE])
{
	for (size_t at = 1; at < MINIMUM(head.size, RELEASE_SEARCH_SIZE); at++) {
		struct span text;

		if (head.data[at - 1] == 0 &&
		    span_cstring(span_from(head, at), SNIFF_RELEASE_SIZE, &text) &&
		    is_release(text)) {
			memcpy(ret, text.data, text.size);
			ret[text.size] = '\0';
			return true;
		}
	}
	return false;
}
