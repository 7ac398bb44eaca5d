/* Private to this folder: the awaiters of Task, UniTask and Unity. */
#pragma once

#include "code/decompile/inlined/values.h"
#include "code/decompile/machines/machine.h"

/* What `await` is applied to; NULL if that is not certain. The making of the awaiter may then go.
 */
struct syntax *awaiter_subject(struct values *values, struct syntax *awaiter);

/* The tests of one awaiter, which are met from the last to the first. */
struct completion {
	struct values *values;
	const struct managed_type *awaiter;
	struct syntax *awaited;
	bool was_asked;
};

/* Whether the test is part of IsCompleted. Its call may then go. */
bool completion_take_test(struct completion *completion, struct syntax *test);
/* Whether a call on the awaiter or on its fields is GetResult, or all that is left of that. */
bool awaiter_call_ends_wait(const struct workshop *shop, const struct syntax *call);
