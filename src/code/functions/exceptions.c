#include "code/functions/exceptions.h"

#include "base/threads/answers.h"
#include "binary/strings.h"
#include "code/functions/owners.h"
#include "code/machine/replay.h"

enum {
	/* Those looked at, from the one that methods call to the one with the exception's name. */
	FUNCTION_LIMIT = 12,
	CALL_LIMIT = 2,   /* the first may fetch the image, or an empty message */
	SIZE_LIMIT = 512, /* bytes */
};

static struct span string_argument(struct replay *replay, const struct replay_call *call,
                                   unsigned position)
{
	struct replay_value value = replay_pointer_argument(replay, call, position);
	struct span text;

	if (value.base != REPLAY_NUMBER || !strings_read(replay->game->binary, value.offset, &text))
		return SPAN_EMPTY;
	return text;
}

/*
 * The runtime creates an exception from an image, "System" and a class name. This follows the calls
 * before the first branch: what comes after one may happen only when something fails.
 */
static struct span search(struct replay *replay, const struct game *game, struct function function)
{
	struct function queue[FUNCTION_LIMIT] = { function };
	struct owners owners;

	for (unsigned next = 0, count = 1; next < count; next++) {
		replay_run(replay, game, queue[next], NULL, REPLAY_TO_BRANCH);
		for (size_t i = 0; i < MINIMUM(replay->calls.count, CALL_LIMIT); i++) {
			const struct replay_call *call = &replay->calls.items[i];
			struct span name = string_argument(replay, call, 2);

			if (span_is(string_argument(replay, call, 1), "System") &&
			    span_ends_with(name, "Exception"))
				return name;
			if (call->callee.base == REPLAY_NUMBER && count < FUNCTION_LIMIT)
				queue[count++] = owners_of_call(game, call->callee.offset,
				                                replay->pic_base, &owners);
		}
	}
	return SPAN_EMPTY;
}

struct span exception_created_by(const struct game *game, struct function function)
{
	static struct lazy_kind kind = ANSWERS_KIND;
	struct answers *answers = game_index(game, &kind);
	struct replay replay = { .size_limit = SIZE_LIMIT };
	struct span name = SPAN_EMPTY;

	if (function.key == NONE || answers_get(answers, function.key, &name, sizeof(name)))
		return name;
	name = search(&replay, game, function);
	replay_deinit(&replay);
	answers_put(answers, function.key, &name, sizeof(name));
	return name;
}
