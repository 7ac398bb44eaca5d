#include "base/threads/attempt.h"

static _Atomic uint64_t next_number = 1;
static _Thread_local struct attempt own;
static _Thread_local struct attempt_context context;

struct attempt_context *attempt_context(void)
{
	if (!context.attempt)
		context.attempt = &own;
	return &context;
}

void attempt_begin(void)
{
	own.number = next_number++;
	own.memory_failures = 0;
}

bool attempt_lacked_memory(void)
{
	return attempt_context()->attempt->memory_failures != 0;
}

uint64_t attempt_next_number(void)
{
	return next_number;
}
