/* The first exchange with the kernel, in which both sides say what they can do. */
#pragma once

#include "mount/kernel.h"

/* Answers the request that the kernel sent at mounting. False if that failed. */
bool greeting_answer(const struct kernel *kernel);
