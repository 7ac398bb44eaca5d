/* Function bounds and language-specific data from DWARF unwind tables. */
#pragma once

#include "binary/binary.h"

/* Uses the search table of .eh_frame_hdr, if it has one. */
void eh_frame_use_header(struct binary *binary, uint64_t va);

/* The frame instructions of a function that has an area and is in the search table; else empty. */
struct span eh_frame_program(const struct binary *binary, uint64_t va);

/* Lists the functions of an .eh_frame that has no search table. False when memory runs out. */
bool eh_frame_list(struct binary *binary, uint64_t va, uint64_t size);
/* The same for their language-specific data alone, before functions_finish_list. */
bool eh_frame_list_areas(struct binary *binary, uint64_t va, uint64_t size);
