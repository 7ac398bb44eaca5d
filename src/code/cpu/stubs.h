/* Code that only jumps on. A `pointer` has any Thumb bit; in WebAssembly it is a function index. */
#pragma once

#include "binary/binary.h"

/*
 * Where the code at `pointer` leads if all it does is jump: a PLT entry, a linker's veneer, a
 * wrapper. False for other code, and for an import. `pic_base` is the caller's.
 */
bool stubs_follow(const struct binary *binary, uint64_t pointer, uint64_t pic_base, uint64_t *ret);
/* The address of the word that such code jumps through, as a PLT entry does; else 0. */
uint64_t stubs_word(const struct binary *binary, uint64_t pointer, uint64_t pic_base);
/*
 * The one function that a short WebAssembly function without branches hands its parameters to.
 * Unlike a stub it may copy a struct to its frame on the way. False for a function that does work
 * of its own, as a setter does, and for native code, whose compilers inline wrappers.
 */
bool stubs_follow_wrapper(const struct binary *binary, uint64_t pointer, uint64_t *ret);
