/* The files of code/: a method's callers, then its disassembly. */
#pragma once

#include "text/files.h"

/* Why this build cannot disassemble the game, or NULL. */
const char *code_file_unsupported_reason(const struct view *view);
/* Whether the method, or an instantiation of it, has code. */
bool code_file_exists(const struct view *view, uint32_t method);
file_renderer code_file_render;
