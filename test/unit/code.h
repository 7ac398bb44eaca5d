/*
 * A made-up binary for the tests of code/machine/sites.h, with the code under test at 0x1000:
 * far = 0x1800 is other code; got = 0x4000 holds slot; got + 8 holds far; slot = 0x5010 holds 7.
 */
#pragma once

#include "binary/details.h"
#include "code/cpu/lift.h"
#include "code/cpu/stubs.h"
#include "code/machine/sites.h"
#include "unit.h"

struct stage {
	uint8_t code[0x1000];
	uint8_t data[0x2000];
	struct segment segments[2];
	struct binary_details details;
	struct binary binary;
};

static inline const struct binary *stage_set(enum binary_cpu cpu, enum binary_format format,
                                             struct span code)
{
	static const struct binary_driver no_symbols;
	static struct stage stage;

	lazy_set_destroy(stage.details.indexes);
	stage = (struct stage){
		.data = { [0] = 0x10, [1] = 0x50, [9] = 0x18, [0x1010] = 7 },
		.segments = { { 0x1000, 0x1000, { stage.code, 0x1000 }, 0, true, false },
		              { 0x4000, 0x2000, { stage.data, 0x2000 }, 0, false, true } },
		.details = { .driver = &no_symbols, .indexes = lazy_set_create() },
		.binary = { .format = format,
		            .cpu = cpu,
		            .pointer_size = cpu == CPU_ARM || cpu == CPU_X86 ? 4 : 8,
		            .segments = stage.segments,
		            .segment_count = 2,
		            .details = &stage.details },
	};
	memcpy(stage.code, code.data, code.size);
	if (cpu == CPU_ARM64) /* ret; its zeros are a trap */
		memcpy(stage.code + 0x800, (uint8_t[]){ 0xc0, 0x03, 0x5f, 0xd6 }, 4);
	return &stage.binary;
}

/* Sites are written "OFFSET KIND VALUE; " in hex, a call's argument before it. Constants are left
 * out. */
static inline void assert_function(const struct binary *binary, struct function function,
                                   struct lift_body body, const char *expected)
{
	static const char *const kinds[] = { "data", "", "load", "address", "call" };
	static struct metadata no_tables;
	struct game game = { .metadata = &no_tables,
		             .binary = (struct binary *)binary,
		             .version = V(31),
		             .lazy = lazy_set_create() };
	struct sites sites = { 0 };
	BUFFER_LOCAL(text, 256);

	sites_find(&sites, &game, function, body.bytes.size, ANALYSE_REFERENCES);
	for (size_t i = 0; i < sites.found.count; i++) {
		const struct site *site = &sites.found.items[i];
		unsigned offset = (unsigned)(site->address - body.start);

		if (site->argument_kind != ARGUMENT_UNKNOWN)
			buffer_printf(&text, "%x arg %s%x; ", offset,
			              site->argument_kind == ARGUMENT_LOADED ? "*" : "",
			              (unsigned)site->argument);
		if (site->kind != SITE_CONSTANT)
			buffer_printf(&text, "%x %s %x; ", offset, kinds[site->kind],
			              site->kind == SITE_DATA ? site->size : (unsigned)site->value);
	}
	sites_deinit(&sites);
	lazy_set_destroy(game.lazy);
	assert_written(&text, expected);
}

static inline void assert_native(const struct binary *binary, struct span code, bool thumb,
                                 const char *expected)
{
	assert_function(binary,
	                (struct function){ 0x1000, (uint32_t)(0x1000 - binary->base), thumb },
	                (struct lift_body){ .start = 0x1000, .bytes = code }, expected);
}

static inline void assert_sites(enum binary_cpu cpu, struct span code, const char *expected)
{
	assert_native(stage_set(cpu, BINARY_ELF, code), code, false, expected);
}

/* 0 if the code is no stub. */
static inline uint64_t stub_target(enum binary_cpu cpu, struct span code, bool thumb)
{
	uint64_t target = 0;

	stubs_follow(stage_set(cpu, BINARY_ELF, code), 0x1000 + thumb, 0x4010, &target);
	return target;
}
