/* The binary's own symbols by address, for native code. The index is built at first use. */
#pragma once

#include "binary/binary.h"

#define SYMBOLS_NONE UINT32_MAX

/* The first that the binary lists at this RVA; empty if there is none. */
struct span symbols_name(const struct binary *binary, uint32_t rva);
/* The lowest RVA above `rva` that has a symbol, or SYMBOLS_NONE. */
uint32_t symbols_next(const struct binary *binary, uint32_t rva);
