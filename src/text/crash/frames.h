/* What the files of this folder share. */
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "text/crash/crash_log.h"

enum frame_kind {
	FRAME_RVA,
	FRAME_ADDRESS,  /* in the crashed process, so it needs the load address */
	FRAME_IN_IMAGE, /* an RVA in image number `index` of an .ips report */
	FRAME_FUNCTION, /* WebAssembly function `index`, and a distance or NO_DISTANCE */
	FRAME_METHOD,   /* method `index`, and how many methods the frame may mean */
};

#define NO_DISTANCE UINT64_MAX

struct frame {
	enum frame_kind kind;
	uint32_t index;
	uint64_t value;
	/* It follows a call, so it lies past the function if that call was its last instruction. */
	bool is_return;
	size_t line_end; /* in the held text; set by frames_add() */
};

/* What the lines that are held back wait for. */
enum awaited {
	AWAIT_NOTHING,
	AWAIT_BINARY_IMAGES, /* of an Apple report in text */
	AWAIT_USED_IMAGES,   /* of an .ips report */
};

/* The place in an .ips report, whose objects can span lines. */
struct ips_state {
	unsigned images_depth; /* of brackets and braces within "usedImages"; 0 outside it */
	uint32_t image_count;
	uint32_t game_image; /* NONE until it is found */
	bool has_images;
	/* Of the object that is open: */
	bool is_first; /* in its array */
	struct frame frame;
	bool has_offset, has_index;
	bool is_named_as_game;
	char uuid[40];
};

struct crash_log {
	const struct view *view;
	struct span binary_name; /* without its folders */
	bool force;
	struct crash_output *output;
	struct map warned; /* the hashes of the warnings given */
	bool has_begun;

	struct buffer held;
	size_t written;              /* how much of it has been passed on */
	size_t line_start, line_end; /* of the current line */
	bool is_overlong;            /* the start of the current line was passed on unread */
	enum awaited awaited;
	VECTOR(struct frame) frames;

	/* What the current report has said of the game's module. */
	uint64_t load_address; /* 0 if unknown */
	char doubt[256];       /* why it is of another build; empty if nothing says so */
	struct ips_state ips;
};

/* crash_log.c */
void frames_add(struct crash_log *log, struct frame frame);
/* Each text is given once. */
void frames_warn(struct crash_log *log, const char *format, ...) PRINTF_LIKE(2);
/* Writes the lines before the current one, with the names of their frames. */
void frames_release(struct crash_log *log);
/* The same, and forgets the module, because another report begins. */
void frames_begin_report(struct crash_log *log);

/* The readers of a line, which comes without its end. */
void frames_read_native(struct crash_log *log, struct span line);
void frames_read_ips(struct crash_log *log, struct span line);
void frames_read_wasm(struct crash_log *log, struct span line);
void frames_read_managed(struct crash_log *log, struct span line);

/* game_module.c */
/* How many bytes at the start of `text` name the game's binary, with or without its extension. */
size_t game_module_match(const struct crash_log *log, struct span text);
/* Whether a path ends in such a name. */
bool game_module_is_path(const struct crash_log *log, struct span path);
/* `id` is in hex, perhaps with dashes. */
bool game_module_has_id(const struct crash_log *log, struct span id);
/* These set or clear the doubt, if there is something to compare. */
void game_module_compare_id(struct crash_log *log, struct span id);
/* False if the name is no CPU's. */
bool game_module_compare_arch(struct crash_log *log, struct span name);
/* For Windows, whose logs have no id. */
void game_module_compare_size(struct crash_log *log, uint64_t size);
/* From the binary's base to the end of its last segment. */
uint64_t game_module_size(const struct crash_log *log);

/* frame_names.c: writes " # NAME+0x1c", or nothing. */
void frame_write_name(struct crash_log *log, struct frame frame);
