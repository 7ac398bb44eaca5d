/* What stands beside the instructions of a listing: methods, fields, slots, C strings, helpers. */
#pragma once

#include "code/cpu/lift.h"
#include "code/machine/sites.h"
#include "code/xref/references.h"
#include "text/view.h"

/* Zeroed, with `view` set, is ready. */
struct code_notes {
	const struct view *view;
	struct references references;
	struct sites sites;
	size_t next_site;
	size_t next_reference;
};

/* Turns to another body. Both functions below then take its sites in rising order. */
void code_notes_begin(struct code_notes *notes, struct analysis_subject subject);
void code_notes_deinit(struct code_notes *notes);

/* How many bytes from `site` on are a literal pool or a jump table; 0 for an instruction. */
uint64_t code_notes_data_size(struct code_notes *notes, uint64_t site);
/* Writes those of one instruction, whose line began at `start`. */
void code_notes_write(struct code_notes *notes, struct buffer *out, size_t start, uint64_t address);
/* Starts a note on that line. */
void code_notes_open(struct buffer *out, size_t line);
