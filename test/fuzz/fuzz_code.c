/*
 * Any bytes, scanned as code, give ordered events that lie inside them. The first byte picks the
 * CPU, unless the input is a WebAssembly module. The last quarter stands for other functions.
 */
#include "binary/wasm/wasm.h"
#include "code/disassembler.h"
#include "code/scan/scan.h"
#include "code/wasm/text.h"
#include "fuzz.h"

static const struct {
	enum binary_cpu cpu;
	enum binary_format format;
	unsigned pointer_size;
	bool thumb;
} machines[] = {
	{ CPU_ARM64, BINARY_ELF, 8, false }, { CPU_ARM, BINARY_ELF, 4, false },
	{ CPU_ARM, BINARY_ELF, 4, true },    { CPU_X86_64, BINARY_ELF, 8, false },
	{ CPU_X86_64, BINARY_PE, 8, false }, { CPU_X86, BINARY_ELF, 4, false },
};

static bool is_odd_word(const void *context, uint64_t address)
{
	(void)context;
	return address & 4;
}

static void disassemble(const struct binary *binary, struct lift_body body)
{
	BUFFER_LOCAL(text, 256);
	struct reader code = reader_at(body.bytes, 0);
	struct wasm_instruction in;
	struct disassembler disassembler;

	if (binary->cpu == CPU_WASM) {
		for (wasm_skip_locals(&code); wasm_instruction_read(&code, &in); text.size = 0)
			wasm_text_write(&text, &in);
		return;
	}
	for (bool is_open = disassembler_init(&disassembler, binary, body.thumb, true);
	     is_open && reader_left(&code); text.size = 0) {
		unsigned length = disassembler_write(&disassembler, &text, body.start + code.pos,
		                                     span_from(body.bytes, code.pos));

		fuzz_require(length <= reader_left(&code));
		reader_skip(&code, MAXIMUM(length, disassembler.alignment));
	}
	disassembler_deinit(&disassembler);
}

static void scan_and_check(const struct binary *binary, struct lift_body body)
{
	struct scan scan = { .may_be_fragment = is_odd_word };
	uint64_t previous = body.start;
	uint64_t target;

	scan_run(&scan, binary, body);
	for (size_t i = 0; i < scan.events.count; i++) {
		const struct scan_event *event = &scan.events.items[i];
		uint64_t size = event->kind == SCAN_DATA ? event->value : 1;

		fuzz_require(event->site >= previous &&
		             event->site + size <= body.start + body.bytes.size);
		previous = event->site;
		if (scan_is_call(event) &&
		    !stubs_follow(binary, event->value, scan.pic_base, &target))
			stubs_follow_wrapper(binary, event->value, &target);
	}
	stubs_follow(binary, body.start + body.thumb, scan.pic_base, &target);
	scan_deinit(&scan);
	disassemble(binary, body);
}

static void scan_module(struct span file)
{
	struct binary *binary;
	struct error err;
	struct wasm_body body;

	if (!binary_open(file, &(struct binary_options){ 0 }, &binary, &err))
		return;
	for (uint32_t function = 0; function < wasm_function_count(binary); function++)
		if (wasm_function_body(binary, function, &body))
			scan_and_check(binary, (struct lift_body){ body.offset, body.bytes,
			                                           .thumb = false });
	binary_close(binary);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };
	struct span code = span_from(input, 1);
	size_t choice = span_uint(input, 0, 1) % ARRAY_SIZE(machines);
	struct segment segment = { 0x1000, code.size + 0x1000, code, 0, true, true };
	struct binary binary = { .format = machines[choice].format,
		                 .cpu = machines[choice].cpu,
		                 .pointer_size = machines[choice].pointer_size,
		                 .segments = &segment,
		                 .segment_count = 1 };

	if (span_equal(span_first(input, 4), (struct span){ (const uint8_t *)"\0asm", 4 }))
		scan_module(input);
	else
		scan_and_check(&binary, (struct lift_body){
						0x1000, span_first(code, code.size - code.size / 4),
						.thumb = machines[choice].thumb });
	return 0;
}
