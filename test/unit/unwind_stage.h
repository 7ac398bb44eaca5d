/* A made-up binary, based at 0, with one function at CODE and the tables of its handlers. */
#pragma once

#include "binary/details.h"
#include "binary/eh_frame.h"
#include "binary/unwind/unwind.h"
#include "image.h"

enum {
	CODE = 0x1000,
	TABLES = 0x2000,
	FRAMES = TABLES + 0x40,
	FRAMES_SIZE = 0x80,
	AREA = TABLES + 0x100, /* the language-specific data, or MSVC's tables */
	STATES = TABLES + 0x140,
	TRIES = TABLES + 0x180,
	CLAUSES = TABLES + 0x1c0,
	RANGES = TABLES + 0x200,
	TABLES_END = TABLES + 0x240,
};

/* What the MSVC tables below describe. */
enum {
	FUNCTION_END = CODE + 0x22,
	CLEAN_UP = CODE + 0x100,
	DESTROYING_FUNCLET = CODE + 0x110,
	CATCH = CODE + 0x200,
	CATCH_END = CATCH + 0x1e,
	CONTINUATION = CODE + 0x1b,
	DESTRUCTOR = CODE + 0x830,
	DESTROYED = 0x20, /* these two are offsets in the frame */
	CAUGHT = 0x30,
};

static struct image image;
static struct binary binary;

static inline void stage_init(enum binary_cpu cpu, enum binary_format format)
{
	static struct segment segments[] = {
		{ CODE, 0x1000, { image.bytes + CODE, 0x1000 }, 0, true, false },
		{ TABLES, 0x1000, { image.bytes + TABLES, 0x1000 }, 0, false, false },
	};
	static struct binary_details details;

	vector_deinit(&details.functions.listed);
	vector_deinit(&details.functions.areas);
	details = (struct binary_details){ 0 };
	image = (struct image){ .word = cpu == CPU_ARM || cpu == CPU_X86 ? 4 : 8 };
	binary = (struct binary){ .format = format,
		                  .cpu = cpu,
		                  .pointer_size = image.word,
		                  .segments = segments,
		                  .segment_count = ARRAY_SIZE(segments),
		                  .details = &details };
}

static inline void put_distance(uint64_t target)
{
	PUT(&image, 4, target - image.at);
}

/* .eh_frame, whose one function has the area, and its search table. */
static inline void put_frames(struct span program)
{
	PUT_AT(&image, FRAMES, 4, 28, 0);
	PUT_TEXT(&image, "\1zPLR\0\1\x78\x1e\7\x9b\0\0\0\0\x1b\x1b");
	PUT_AT(&image, FRAMES + 32, 4, 17 + program.size, 36);
	put_distance(CODE);
	PUT(&image, 4, 0x100);
	PUT(&image, 1, 4);
	put_distance(AREA);
	put_span(&image, program);
	PUT_AT(&image, TABLES, 4, 0x3b031b01, FRAMES - TABLES - 4, 1, CODE - TABLES,
	       FRAMES + 32 - TABLES);
}

/* .pdata for the function and its catch funclet. The handler's data leads to AREA. */
static inline void put_rows(bool funclet_shares_tables)
{
	struct function_table *table = &binary.details->functions;

	PUT_AT(&image, TABLES, 4, CODE, FUNCTION_END, FRAMES, CATCH, CATCH_END,
	       FRAMES + (funclet_shares_tables ? 0 : 0x20));
	PUT_AT(&image, FRAMES, 1, 0x19, 5, 3, 0);
	PUT(&image, 4, 0, 0, /* the handler */ CODE + 0xf00, AREA);
	PUT_AT(&image, FRAMES + 0x20, 4, 1);
	table->rows = (struct span){ image.bytes + TABLES, 24 };
	assert_true(functions_list(table, CODE, FUNCTION_END - CODE));
	assert_true(functions_list(table, CATCH, CATCH_END - CATCH));
	assert_true(functions_finish_list(table));
}

/*
 * In both kinds of table, the call that returns to CODE + 0xf has an object to destroy and then a
 * funclet to run, and the one that returns to CODE + 0x14 lies in a `try` within those.
 */
static inline void put_plain_tables(void)
{
	stage_init(CPU_X86_64, BINARY_PE);
	put_rows(true);
	PUT_AT(&image, AREA, 4, 0x19930522, 4, STATES, 1, TRIES, 4, RANGES);
	PUT_AT(&image, STATES, 4, UNWIND_NONE, CLEAN_UP, 0, DESTROYING_FUNCLET, 1, 0, 1, 0);
	PUT_AT(&image, TRIES, 4, 2, 2, 3, 1, CLAUSES);
	PUT_AT(&image, CLAUSES, 4, 8, TABLES, CAUGHT, CATCH, 0x38);
	PUT_AT(&image, RANGES, 4, CODE + 0xf, 1, CODE + 0x14, 2, CODE + 0x15, UNWIND_NONE, CATCH,
	       3);
}

static inline void put_compressed_tables(void)
{
	stage_init(CPU_X86_64, BINARY_PE);
	put_rows(false);
	PUT_AT(&image, AREA, 1, 0x38);
	PUT(&image, 4, STATES, TRIES, RANGES);
	/* A number of one byte is doubled. A state starts with its distance back and its kind. */
	PUT_AT(&image, STATES, 1, 4 * 2, (1 << 2 | 3) * 2);
	PUT(&image, 4, CLEAN_UP);
	PUT(&image, 1, (5 << 2 | 1) * 2);
	PUT(&image, 4, DESTRUCTOR);
	PUT(&image, 1, DESTROYED * 2, (6 << 2) * 2, (7 << 2) * 2);
	PUT_AT(&image, TRIES, 1, 1 * 2, 2 * 2, 2 * 2, 3 * 2);
	PUT(&image, 4, CLAUSES);
	PUT_AT(&image, CLAUSES, 1, 1 * 2, 0x17, 8 * 2, 0, 0, 0, 0, CAUGHT * 2);
	PUT(&image, 4, CATCH);
	PUT(&image, 1, (CONTINUATION - CODE) * 2);
	PUT_AT(&image, RANGES, 1, 3 * 2, 0xf * 2, 2 * 2, 5 * 2, 3 * 2, 1 * 2, 0);
}
