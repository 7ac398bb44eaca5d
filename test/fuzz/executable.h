/* What the targets of the executable formats share. */
#pragma once

#include "binary/binary.h"
#include "binary/unwind/unwind.h"
#include "code/ir/lifted.h"
#include "fuzz.h"

static inline bool touch_symbol(void *context, struct span name, uint64_t va)
{
	(void)context;
	(void)va;
	fuzz_require(name.size);
	fuzz_touch(name);
	return true;
}

static inline void probe_address(const struct binary *binary, size_t file_size, uint64_t va)
{
	struct span text;
	uint64_t offset, again;

	binary_is_code_pointer(binary, binary_word(binary, va));
	if (binary_cstring(binary, va, 64, &text))
		fuzz_touch(text);
	if (binary_offset_of(binary, va, &offset))
		fuzz_require(offset < file_size && binary_va_of(binary, offset, &again));
}

/* Reads the function's exception tables and, if it has handlers, lifts it with them. */
static inline void probe_handlers(const struct binary *binary, uint64_t va)
{
	struct unwind_map map = { 0 };
	struct lifted lifted = { 0 };
	ir_ref at;

	unwind_map_read(&map, binary, va);
	for (size_t i = 0; i < map.ranges.count; i++) {
		uint32_t step = map.ranges.items[i].value;

		fuzz_require(unwind_map_find(&map, map.ranges.items[i].start + 1) == step ||
		             map.ranges.items[i].start == UINT64_MAX);
		for (size_t length = 0; step != UNWIND_NONE; step = map.steps.items[step].next)
			fuzz_require(step < map.steps.count && length++ < map.steps.count &&
			             map.steps.items[step].kind != UNWIND_NOTHING);
	}
	if (map.ranges.count && !lift_unsupported_reason(binary)) {
		struct lift_body body = { .start = va,
			                  .bytes = span_first(binary_bytes(binary, va), 512),
			                  .thumb = binary->cpu == CPU_ARM };

		lift_function(&lifted, binary, body, NULL);
		fuzz_require(lifted.is_cut || !lifted_verify(&lifted, &at));
	}
	lifted_deinit(&lifted);
	unwind_map_deinit(&map);
}

/* Opens the input and uses all of binary.h. NULL if it is refused or has another format. */
static inline struct binary *executable_exercise(struct span file, enum binary_format format,
                                                 struct binary_options options)
{
	struct binary *binary;
	struct error err;
	uint64_t end = 0;

	if (!binary_open(file, &options, &binary, &err))
		return NULL;
	if (binary->format != format) {
		binary_close(binary);
		return NULL;
	}
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];
		fuzz_require(segment->va >= end && segment->bytes.size <= segment->size);
		end = segment->va + segment->size;
		fuzz_require(end > segment->va && binary_segment(binary, end - 1) == segment);
		fuzz_touch(segment->bytes);
		probe_address(binary, file.size, segment->va + segment->bytes.size / 2);
		probe_address(binary, file.size, segment->va + segment->bytes.size - 1);
	}
	fuzz_touch(binary->build_id);
	fuzz_require(*binary_format_name(binary) && *binary_cpu_name(binary));
	binary_each_symbol(binary, touch_symbol, NULL);
	for (uint64_t va = 0, bound; binary_function_bound(binary, va, &bound); va = bound) {
		fuzz_require(bound > va);
		probe_handlers(binary, bound);
	}
	binary_packing_sign(binary);
	return binary;
}

static inline int executable_fuzz(const uint8_t *data, size_t size, enum binary_format format)
{
	struct span file = { data, size };

	binary_close(executable_exercise(file, format, (struct binary_options){ 0 }));
	binary_close(
		executable_exercise(file, format, (struct binary_options){ true, 0xc4a00000 }));
	return 0;
}
