/* This folder tells a file's format from its first bytes. sniff.c knows the formats that are read,
 * formats.h names those that are not, and wasm_sections.h finds the sections that tell a game's
 * WebAssembly module from others. */
#pragma once

#include "base/error.h"
#include "input/arch.h"
#include "input/identify/formats.h"

enum {
	SNIFF_SIZE = 4096,
	SNIFF_RELEASE_SIZE = 32, /* with its NUL */
};

enum content_kind {
	CONTENT_UNKNOWN,
	CONTENT_EMPTY,
	CONTENT_STUB, /* too short to be anything */
	CONTENT_LFS_POINTER,
	CONTENT_WEB_PAGE,
	CONTENT_FOREIGN, /* a format that is known and not read */
	CONTENT_ZIP,
	CONTENT_METADATA,
	CONTENT_WEB_PACK,
	CONTENT_BURST_MANIFEST,
	CONTENT_MANAGED, /* a .NET assembly */
	CONTENT_NATIVE,  /* ELF, PE or Mach-O */
	CONTENT_NSO,
	CONTENT_WASM,
};

struct sniffed {
	enum content_kind kind;
	unsigned arches;             /* the set that an executable holds */
	const struct format *format; /* of a foreign file */
	/* How the head of an unknown file looks. */
	bool is_blank;
	bool is_text;
	bool is_scrambled; /* it lacks the zeros that every header is full of */
};

static inline bool content_is_executable(struct sniffed content)
{
	return content.kind >= CONTENT_NATIVE;
}

/* `head` is the first SNIFF_SIZE bytes, or all of a shorter file. */
struct sniffed sniff_content(struct span head);

/*
 * A fat Mach-O file's slice for `arch`; any other file whole. Of arm64 and arm64e, the former
 * unless `prefer_arm64e`.
 */
bool sniff_slice(struct span file, enum input_arch arch, bool prefer_arm64e, struct span *ret,
                 struct error *err);

/* The Unity release in the head of globalgamemanagers or data.unity3d; false if it has none. */
bool sniff_release(struct span head, char ret[SNIFF_RELEASE_SIZE]);
