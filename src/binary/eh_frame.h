/* Function bounds from DWARF unwind tables. */
#pragma once

#include "binary/binary.h"

/* Uses the search table of .eh_frame_hdr, if it has one. */
void eh_frame_use_header(struct binary *binary, uint64_t va);

/* Lists the functions of an .eh_frame that has no search table. False when memory runs out. */
bool eh_frame_list(struct binary *binary, uint64_t va, uint64_t size);
