/* lib_burst_generated.txt: the compiler's options, one a line, in groups. */
#pragma once

#include "base/buffer.h"

enum {
	BURST_HASH_SIZE = 32
};

enum burst_line_kind {
	BURST_LINE_GROUP,  /* starts one: targets belong to all the methods of their group */
	BURST_LINE_TARGET, /* `text` is its name */
	BURST_LINE_METHOD, /* `text` is its signature */
	BURST_LINE_DAMAGED,
};

struct burst_line {
	enum burst_line_kind kind;
	size_t number;
	struct span text;
	struct span hash;
};

struct burst_manifest {
	struct span rest;
	size_t line_number;
};

/* Lines point into `bytes`, or into `storage` if an editor saved the file as UTF-16. */
struct burst_manifest burst_manifest_open(struct span bytes, struct buffer *storage);

/* Skips the options that say nothing about methods. False at the end. */
bool burst_manifest_next(struct burst_manifest *manifest, struct burst_line *ret);

bool burst_is_hash(struct span text);
