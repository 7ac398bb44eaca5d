/* The C strings that code refers to. */
#pragma once

#include "binary/binary.h"

/* One that reads as text: valid UTF-8, and no control but tab and line ends. It may be empty. */
bool strings_read(const struct binary *binary, uint64_t va, struct span *ret);
