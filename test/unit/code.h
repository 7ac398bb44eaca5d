/*
 * A made-up binary for the scanners' tests, with the code under test at 0x1000:
 * far = 0x1800 is other code; got = 0x4000 holds slot; got + 8 holds far; slot = 0x5010 holds 7.
 */
#pragma once

#include "code/scan/scan.h"
#include "unit.h"

struct stage {
	uint8_t code[0x1000];
	uint8_t data[0x2000];
	struct segment segments[2];
	struct binary binary;
};

static inline const struct binary *stage_set(enum binary_cpu cpu, enum binary_format format,
                                             struct span code)
{
	static struct stage stage;

	stage = (struct stage){
		.data = { [0] = 0x10, [1] = 0x50, [9] = 0x18, [0x1010] = 7 },
		.segments = { { 0x1000, 0x1000, { stage.code, 0x1000 }, 0, true, false },
		              { 0x4000, 0x2000, { stage.data, 0x2000 }, 0, false, true } },
		.binary = { .format = format,
		            .cpu = cpu,
		            .pointer_size = cpu == CPU_ARM || cpu == CPU_X86 ? 4 : 8,
		            .segments = stage.segments,
		            .segment_count = 2 },
	};
	memcpy(stage.code, code.data, code.size);
	return &stage.binary;
}

static inline bool lies_before_far(const void *context, uint64_t address)
{
	(void)context;
	return address < 0x1800;
}

/* Events are written "OFFSET KIND VALUE; " in hex. Constants are left out. */
static inline void assert_events(const struct binary *binary, struct lift_body body,
                                 const char *expected)
{
	static const char *const kinds[] = { "data", "", "load", "address", "arg", "call", "tail" };
	struct scan scan = { .may_be_fragment = lies_before_far };
	BUFFER_LOCAL(text, 256);

	scan_run(&scan, binary, body);
	for (size_t i = 0; i < scan.events.count; i++) {
		const struct scan_event *event = &scan.events.items[i];

		if (event->kind == SCAN_CONSTANT)
			continue;
		buffer_hex_lower(&text, event->site - body.start, 1);
		buffer_printf(&text, " %s", kinds[event->kind]);
		if (event->kind == SCAN_ARGUMENT)
			buffer_uint(&text, event->position);
		buffer_text(&text, event->loaded ? " *" : " ");
		buffer_hex_lower(&text, event->value, 1);
		buffer_text(&text, "; ");
	}
	scan_deinit(&scan);
	assert_written(&text, expected);
}

static inline void assert_scan(enum binary_cpu cpu, struct span code, const char *expected)
{
	assert_events(stage_set(cpu, BINARY_ELF, code),
	              (struct lift_body){ 0x1000, code, .thumb = false }, expected);
}

/* 0 if the code is no stub. */
static inline uint64_t stub_target(enum binary_cpu cpu, struct span code, bool thumb)
{
	uint64_t target = 0;

	stubs_follow(stage_set(cpu, BINARY_ELF, code), 0x1000 + thumb, 0x4010, &target);
	return target;
}
