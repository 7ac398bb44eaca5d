/* The number of each CPU's registers in the IR. Each holds up to IR_REGISTER_SIZE bytes. */
#pragma once

enum {
	ARM64_LINK = 30, /* x0 to x30 have their own numbers */
	ARM64_STACK = 31,
	ARM64_FLAGS = 32,
	ARM64_VECTORS = 33, /* v0 to v31 */
	ARM64_REGISTER_COUNT = ARM64_VECTORS + 32,
};

enum {
	ARM32_STACK = 13, /* r0 to r14 have their own numbers; reading pc gives a constant */
	ARM32_LINK = 14,
	ARM32_FLAGS = 15,
	ARM32_REAL_FLAGS = 16, /* FPSCR */
	ARM32_VECTORS = 17,    /* q0 to q15, of which the s and d registers are parts */
	ARM32_REGISTER_COUNT = ARM32_VECTORS + 16,
};

enum {
	X86_AX,
	X86_CX,
	X86_DX,
	X86_BX,
	X86_SP,
	X86_BP,
	X86_SI,
	X86_DI,
	X86_R8, /* to r15 */
	X86_FLAGS = 16,
	X86_VECTORS = 17,               /* xmm0 to xmm15 */
	X86_REALS = X86_VECTORS + 16,   /* st0 to st7 as doubles: a push or a pop moves them all */
	X86_REAL_FLAGS = X86_REALS + 8, /* the x87 status word */
	X86_REGISTER_COUNT,
};

enum {
	WASM_STACK,  /* the global that points into the shadow stack */
	WASM_LOCALS, /* the parameters first; after the locals, whatever else the lifter needs */
};
