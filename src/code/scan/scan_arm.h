/* What the two instruction sets of 32-bit ARM share. */
#pragma once

#include "code/scan/flow.h"

enum {
	THUMB_FRAME = 7,
	ARM_FRAME = 11,
	ARM_SCRATCH = 12,
	ARM_STACK = 13,
	ARM_LINK = 14,
	ARM_PC = 15,
	ARM_CALLER_SAVED = 0xf | 1 << ARM_SCRATCH | 1 << ARM_LINK,
};

/* Both sets lay these out alike; a Thumb word has its first halfword on top. */
void arm_coprocessor(struct flow *flow, uint32_t word);
enum flow_result arm_multiple(struct flow *flow, uint32_t word, bool is_conditional);
/* After an instruction that wrote `reg`: a jump, if that is the program counter. */
enum flow_result arm_wrote(struct flow *flow, unsigned reg, bool is_conditional);

/* The immediate of movw and movt, and the target of b, bl and blx, in Thumb. */
uint32_t thumb_wide_immediate(uint32_t word);
uint64_t thumb_branch_target(uint64_t site, uint32_t word);
/* A data-processing immediate, and that of movw and movt, in ARM. */
uint32_t arm_rotated_immediate(uint32_t word);
uint32_t arm_wide_immediate(uint32_t word);
