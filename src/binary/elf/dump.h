/* Telling an ELF memory dump from a file, and finding where it was loaded. */
#pragma once

#include "binary/elf/dynamic.h"

enum elf_load_state {
	ELF_NOT_LOADED, /* the pointers are as the linker wrote them */
	ELF_LOADED,
	ELF_LOADED_SOMEWHERE, /* relocated, but nothing shows by how much */
};

/* `binary` is mapped at base 0 and nothing in it was patched. Sets `ret_bias` for ELF_LOADED. */
enum elf_load_state elf_dump_examine(const struct binary *binary, const struct elf_dynamic *dynamic,
                                     uint64_t *ret_bias);
