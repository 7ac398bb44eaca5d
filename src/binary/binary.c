#include "base/limits.h"
#include "binary/details.h"
#include "binary/segments.h"
#include "binary/wasm/module.h"

static const struct binary_driver *const drivers[] = {
	[BINARY_ELF] = &elf_driver, [BINARY_PE] = &pe_driver,     [BINARY_MACHO] = &macho_driver,
	[BINARY_NSO] = &nso_driver, [BINARY_WASM] = &wasm_driver,
};

static struct binary *binary_create(struct span file, enum binary_format format)
{
	struct binary *binary = memory_new(struct binary, 1);
	struct binary_details *details = memory_new(struct binary_details, 1);
	struct segment *segments = memory_new(struct segment, LIMIT_SEGMENT_COUNT);
	void *state = memory_zeroed(1, drivers[format]->state_size);
	struct lazy_set *indexes = lazy_set_create();

	if (!binary || !details || !segments || !state || !indexes) {
		free(binary);
		free(details);
		free(segments);
		free(state);
		lazy_set_destroy(indexes);
		return NULL;
	}
	*details = (struct binary_details){
		.driver = drivers[format], .file = file, .state = state, .indexes = indexes
	};
	*binary = (struct binary){ .format = format, .segments = segments, .details = details };
	return binary;
}

bool binary_open(struct span file, const struct binary_options *options, struct binary **ret,
                 struct error *err)
{
	static const struct binary_options defaults;

	for (size_t format = 0; format < ARRAY_SIZE(drivers); format++) {
		if (!drivers[format]->matches(file))
			continue;
		struct binary *binary = binary_create(file, format);
		if (!binary)
			return error_no_memory(err);
		if (!drivers[format]->open(binary, options ? options : &defaults, err)) {
			if (err->kind == ERROR_DAMAGED)
				binary_explain_unsupported(binary, err);
			binary_close(binary);
			return false;
		}
		*ret = binary;
		return true;
	}
	if (file.size < 4)
		return binary_cut_short(err, "its first four bytes");
	if (span_is_zero(file))
		return error_set(err, ERROR_DAMAGED,
		                 "it is all zeros, as after an unfinished download; copy it again");
	return error_set(err, ERROR_NO_GAME, "not an ELF, PE, Mach-O, NSO or WebAssembly binary");
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	struct binary_details *details = binary->details;

	lazy_set_destroy(details->indexes);
	if (details->driver->close)
		details->driver->close(details->state);
	for (size_t i = 0; i < details->pages.count; i++)
		pages_deinit(&details->pages.items[i]);
	vector_deinit(&details->pages);
	vector_deinit(&details->functions.listed);
	vector_deinit(&details->functions.areas);
	free(details->state);
	free(details);
	free(binary->segments);
	free(binary);
}

uint8_t *binary_allocate(struct binary *binary, size_t size)
{
	struct pages pages;

	if (!pages_init(&pages, size))
		return NULL;
	if (!vector_push(&binary->details->pages, pages)) {
		pages_deinit(&pages);
		return NULL;
	}
	return pages.data;
}

const char *binary_format_name(const struct binary *binary)
{
	return binary->details->driver->name;
}

const char *binary_cpu_name(const struct binary *binary)
{
	static const char *const names[] = {
		[CPU_OTHER] = "other", [CPU_X86] = "x86",     [CPU_X86_64] = "x86_64",
		[CPU_ARM] = "arm",     [CPU_ARM64] = "arm64", [CPU_WASM] = "wasm",
	};

	return names[binary->cpu];
}

bool binary_cstring(const struct binary *binary, uint64_t va, size_t limit, struct span *ret)
{
	struct span bytes = binary_bytes(binary, va);

	if (span_cstring(bytes, limit, ret))
		return true;
	if (bytes.size >= limit || !binary_is_mapped(binary, va, bytes.size + 1))
		return false;
	*ret = bytes;
	return true;
}

bool binary_offset_of(const struct binary *binary, uint64_t va, uint64_t *ret)
{
	if (binary->format == BINARY_WASM)
		return wasm_memory_offset_of(binary->details->state, va, ret);

	const struct segment *segment = binary_segment(binary, va);
	if (!segment || segment->file_offset == BINARY_NO_OFFSET ||
	    va - segment->va >= segment->bytes.size)
		return false;
	*ret = binary->slice_offset + segment->file_offset + (va - segment->va);
	return true;
}

bool binary_va_of(const struct binary *binary, uint64_t offset, uint64_t *ret)
{
	if (binary->format == BINARY_WASM)
		return wasm_memory_va_of(binary->details->state, offset, ret);
	if (offset < binary->slice_offset)
		return false;

	offset -= binary->slice_offset;
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];
		if (offset >= segment->file_offset && segment->file_offset != BINARY_NO_OFFSET &&
		    offset - segment->file_offset < segment->bytes.size) {
			*ret = segment->va + (offset - segment->file_offset);
			return true;
		}
	}
	return false;
}

bool binary_is_code_pointer(const struct binary *binary, uint64_t pointer)
{
	if (binary->format == BINARY_WASM)
		return wasm_table_holds(binary->details->state, pointer);

	bool is_thumb = binary->cpu == CPU_ARM && (pointer & 1);
	if (!pointer ||
	    (!is_thumb && (pointer & 3) && (binary->cpu == CPU_ARM || binary->cpu == CPU_ARM64)))
		return false;
	const struct segment *segment = binary_segment(binary, pointer);
	return segment && segment->executable && pointer - segment->va < segment->bytes.size;
}

void binary_each_symbol(const struct binary *binary, symbol_visitor *visit, void *context)
{
	if (binary->details->driver->each_symbol)
		binary->details->driver->each_symbol(binary, visit, context);
}

void binary_each_import(const struct binary *binary, symbol_visitor *visit, void *context)
{
	if (binary->details->driver->each_import)
		binary->details->driver->each_import(binary, visit, context);
}
