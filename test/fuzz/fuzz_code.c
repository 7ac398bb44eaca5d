/*
 * Any bytes, read as code, give ordered sites. The first byte picks the
 * CPU, unless the input is a WebAssembly module. The last quarter stands for other functions.
 */
#include "binary/details.h"
#include "binary/wasm/wasm.h"
#include "code/cpu/lift.h"
#include "code/cpu/stubs.h"
#include "code/disassembler.h"
#include "code/machine/replay.h"
#include "code/machine/sites.h"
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
	for (bool is_open = disassembler_init(&disassembler, binary, body.thumb);
	     is_open && reader_left(&code); text.size = 0) {
		unsigned length = disassembler_write(&disassembler, &text, body.start + code.pos,
		                                     span_from(body.bytes, code.pos));

		fuzz_require(length <= reader_left(&code));
		reader_skip(&code, MAXIMUM(length, disassembler.alignment));
	}
	disassembler_deinit(&disassembler);
}

static void replay_each_way(const struct game *game, struct function function, size_t size)
{
	struct replay replay = { .size_limit = size };

	for (enum replay_route route = 0; route <= REPLAY_ALL_BLOCKS; route++) {
		replay_run(&replay, game, function, NULL, route);
		for (size_t i = 0; i < replay.calls.count; i++) {
			const struct replay_call *call = &replay.calls.items[i];

			fuzz_require(call->store_count <= replay.stores.count);
			replay_read_at_call(&replay, call,
			                    replay_pointer_argument(&replay, call, 1), 4);
		}
	}
	replay_deinit(&replay);
}

static void read_and_check(struct binary *binary, struct lift_body body)
{
	static struct metadata no_tables;
	struct game game = { .metadata = &no_tables,
		             .binary = binary,
		             .version = V(31),
		             .lazy = lazy_set_create() };
	struct function function = { body.start, body.index, body.thumb };
	struct sites sites = { 0 };
	uint64_t previous = 0;
	uint64_t target;

	sites_find(&sites, &game, function, body.bytes.size, ANALYSE_ALONE);
	for (size_t i = 0; i < sites.found.count; i++) {
		const struct site *site = &sites.found.items[i];

		fuzz_require(site->address >= previous);
		previous = site->address;
		if (site->kind == SITE_CALL &&
		    !stubs_follow(binary, site->value, sites.pic_base, &target))
			stubs_follow_wrapper(binary, site->value, &target);
	}
	stubs_follow(binary, body.start + body.thumb, sites.pic_base, &target);
	sites_deinit(&sites);
	replay_each_way(&game, function, body.bytes.size);
	lazy_set_destroy(game.lazy);
	disassemble(binary, body);
}

static void read_module(struct span file)
{
	struct binary *binary;
	struct error err;
	struct wasm_body body;

	if (!binary_open(file, &(struct binary_options){ 0 }, &binary, &err))
		return;
	for (uint32_t function = 0; function < wasm_function_count(binary); function++)
		if (wasm_function_body(binary, function, &body))
			read_and_check(binary, (struct lift_body){ body.offset, body.bytes,
			                                           .thumb = false });
	binary_close(binary);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { data, size };
	struct span code = span_from(input, 1);
	size_t choice = span_uint(input, 0, 1) % ARRAY_SIZE(machines);
	struct segment segment = { 0x1000, code.size + 0x1000, code, 0, true, true };
	static const struct binary_driver no_symbols;
	struct binary_details details = { .driver = &no_symbols, .indexes = lazy_set_create() };
	struct binary binary = { .format = machines[choice].format,
		                 .cpu = machines[choice].cpu,
		                 .pointer_size = machines[choice].pointer_size,
		                 .segments = &segment,
		                 .segment_count = 1,
		                 .details = &details };

	if (span_equal(span_first(input, 4), (struct span){ (const uint8_t *)"\0asm", 4 }))
		read_module(input);
	else
		read_and_check(&binary, (struct lift_body){
						0x1000, span_first(code, code.size - code.size / 4),
						0x1000, machines[choice].thumb });
	lazy_set_destroy(details.indexes);
	return 0;
}
