#include "code/scan/initializers.h"

enum {
	SAMPLE_METHOD_LIMIT = 4096,
	SAMPLE_BODY_LIMIT = 4096, /* bytes */
	SAMPLE_LIST_LIMIT = 8,    /* slots of a list that are compared with the code */
	DECIDING_VOTES = 16,
	TWIN_SAMPLE_LIMIT = 256, /* methods: some games have no twin */
	CANDIDATE_LIMIT = 32,
};

struct ballot {
	struct candidate {
		struct initializer function;
		unsigned votes;
		uint32_t last_voter;
	} candidates[CANDIDATE_LIMIT];
	unsigned count;
};

struct range initializers_list(const struct game *game, const struct scan_event *argument)
{
	uint64_t list = argument->value;
	struct range pairs = { 0 };

	if (argument->loaded)
		list = binary_is_mapped(game->binary, list, 4) ? binary_uint(game->binary, list, 4)
		                                               : NONE;
	if (list < metadata_count(game->metadata, SECTION_USAGE_LISTS))
		metadata_range(game->metadata, COL_USAGE_LIST_START, COL_USAGE_LIST_COUNT,
		               (uint32_t)list, SECTION_USAGE_PAIRS, &pairs);
	return pairs;
}

uint64_t initializers_slot_of_pair(const struct game *game, uint32_t pair)
{
	return array_at(game_array(game, ARRAY_USAGES),
	                metadata_cell(game->metadata, COL_USAGE_PAIR_SLOT, pair));
}

/* A method votes once for each function. */
static void ballot_vote(struct ballot *ballot, struct initializer function, uint32_t voter)
{
	unsigned i = 0;

	while (i < ballot->count && ballot->candidates[i].function.called != function.called)
		i++;
	if (i == CANDIDATE_LIMIT)
		return;
	if (i == ballot->count)
		ballot->candidates[ballot->count++] = (struct candidate){ function, 0, NONE };
	ballot->candidates[i].votes += ballot->candidates[i].last_voter != voter;
	ballot->candidates[i].last_voter = voter;
}

static struct candidate ballot_winner(const struct ballot *ballot, uint32_t except)
{
	struct candidate best = { { NONE, NONE }, 0, NONE };

	for (unsigned i = 0; i < ballot->count; i++)
		if (ballot->candidates[i].votes > best.votes &&
		    ballot->candidates[i].function.called != except)
			best = ballot->candidates[i];
	return best;
}

static bool scan_loads(const struct scan *scan, uint64_t slot)
{
	for (size_t i = 0; slot && i < scan->events.count; i++)
		if (scan->events.items[i].kind == SCAN_LOAD && scan->events.items[i].value == slot)
			return true;
	return false;
}

/* The initialiser on entry gets slots that the method loads; its twin, slots that it does not. */
static void initializers_poll(const struct game *game, const struct scan *scan, uint32_t method,
                              struct ballot *on_entry, struct ballot *in_place)
{
	for (size_t i = 0; i < scan->events.count; i++) {
		const struct scan_event *call = &scan->events.items[i];
		struct range arguments =
			scan_is_call(call) ? scan_arguments(scan, i) : (struct range){ 0 };
		const struct scan_event *argument =
			arguments.count ? &scan->events.items[arguments.first] : NULL;
		struct ballot *ballot = NULL;
		struct reference reference;
		struct owners owners;

		if (argument && game->version < V(27)) {
			struct range pairs = initializers_list(game, argument);

			for (uint32_t n = 0; n < MINIMUM(pairs.count, SAMPLE_LIST_LIMIT); n++)
				if (scan_loads(scan,
				               initializers_slot_of_pair(game, pairs.first + n)))
					ballot = on_entry;
		} else if (argument && !argument->loaded &&
		           usage_slots_find(game, argument->value, &reference)) {
			ballot = scan_loads(scan, argument->value) ? on_entry : in_place;
		}
		if (!ballot)
			continue;
		struct function callee = owners_of_call(game, call->value, scan->pic_base, &owners);

		if (!owners.count)
			ballot_vote(ballot,
			            (struct initializer){ body_of_call(game, call->value).key,
			                                  callee.key },
			            method);
	}
}

static void *initializers_create(const void *owner)
{
	const struct game *game = owner;
	struct initializers *found = memory_new(struct initializers, 1);
	uint32_t methods =
		usage_slots_count(game) ? metadata_count(game->metadata, SECTION_METHODS) : 0;
	struct ballot on_entry = { 0 };
	struct ballot in_place = { 0 };
	struct candidate first = ballot_winner(&on_entry, NONE);
	struct candidate second = first;
	struct scan scan = { 0 };

	for (uint32_t i = 0; i < MINIMUM(methods, SAMPLE_METHOD_LIMIT); i++) {
		/* A prime stride spreads the sample, and visits every method of a small game. */
		uint32_t method = (uint32_t)(i * (uint64_t)2654435761U % methods);
		struct lift_body body = body_locate(game, function_of_method(game, method), NONE);

		body.bytes = span_first(body.bytes, SAMPLE_BODY_LIMIT);
		scan_run(&scan, game->binary, body);
		initializers_poll(game, &scan, method, &on_entry, &in_place);
		first = ballot_winner(&on_entry, NONE);
		second = ballot_winner(&in_place, first.function.called);
		if (first.votes >= DECIDING_VOTES &&
		    (game->version < V(27) || second.votes >= DECIDING_VOTES / 4 ||
		     i >= TWIN_SAMPLE_LIMIT))
			break;
	}
	scan_deinit(&scan);
	if (found)
		*found = (struct initializers){ first.function, second.function };
	return found;
}

struct initializers initializers_find(const struct game *game)
{
	static struct lazy_kind kind = { .create = initializers_create, .destroy = free };
	const struct initializers *found = game_index(game, &kind);

	return found ? *found : (struct initializers){ { NONE, NONE }, { NONE, NONE } };
}
