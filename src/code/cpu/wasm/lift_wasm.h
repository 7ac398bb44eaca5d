/*
 * Lifts WebAssembly, and hides how Emscripten built it: a call through invoke_SIG is the call that
 * it stands for, the flag that says whether it threw is IR_THREW, the shadow stack's global is
 * WASM_STACK, and a function pointer is called as it is stored.
 */
#pragma once

#include "code/cpu/emit.h"

void wasm_lift(struct emitter *e, struct lift_body body);
