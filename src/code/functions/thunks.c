/*
 * A thunk that has its method copied into it may also end in one call, to anything. So a callee is
 * taken for the body only if no table points to it and its place is right: just before the thunk,
 * where IL2CPP writes it, or else among related methods. WebAssembly has a rule of its own.
 */
#include "code/functions/thunks.h"

#include "base/sort.h"
#include "code/functions/body.h"
#include "code/functions/thunks_wasm.h"
#include "code/machine/sites.h"
#include "game/functions/function_index.h"

enum {
	/* A compiler copies only small methods, and the rest of a thunk passes arguments on. */
	THUNK_SIZE_LIMIT = 2048,
	COPY_SLACK = 32,
	/* A body lies this near to a listed method, whose row is this near to its own. */
	NEIGHBOUR_DISTANCE = 64 << 10,
	NEIGHBOUR_ROWS = 1024,
	/* Where thunks lie among the methods, about ten follow each other. */
	THUNKS_PER_RUN = 256,
};

struct thunk_index {
	VECTOR(uint64_t) by_thunk; /* thunk << 32 | body, with the body's Thumb bit */
	VECTOR(uint64_t) by_body;  /* body << 32 | thunk */
};

struct claim {
	struct function body;
	uint32_t thunk;
	uint32_t work; /* grows with what the thunk does before its call; NONE without a call */
};

struct thunk_survey {
	const struct game *game;
	struct thunk_code code;
	uint64_t pic_base;
	/* From Unity 2018 or so, a native build has its methods in a section without the thunks. */
	bool thunks_lie_apart;
	struct function_entry thunk; /* the one being read */
};

static bool is_thunk(const struct game *game, struct function_entry entry)
{
	return entry.role <= ROLE_INSTANCE &&
	       method_pointer_is_thunk(game, function_entry_method(game, entry));
}

static bool is_unlisted(const struct game *game, uint32_t key)
{
	return key != NONE && !function_index_lists(game, key);
}

static bool comes_right_before(const struct thunk_survey *survey, struct function body)
{
	const struct game *game = survey->game;
	uint64_t bound;

	/* An unwind table may show another function between the two. */
	return !survey->thunks_lie_apart &&
	       function_index_next(game, body.key) == survey->thunk.key &&
	       !(binary_function_bound(game->binary, body.va, &bound) &&
	         binary_function_bound(game->binary, bound, &bound) &&
	         bound < game->binary->base + survey->thunk.key);
}

/* Generic instances are compiled together, and so are methods with neighbouring rows. */
static bool is_kin(struct function_entry one, struct function_entry other)
{
	return one.role == other.role && (one.role == ROLE_INSTANCE ||
	                                  labs((long)one.row - (long)other.row) < NEIGHBOUR_ROWS);
}

/* With generated code on one side only, it may be the last or first function of the runtime. */
static bool lies_among_kin(const struct thunk_survey *survey, uint32_t body)
{
	const struct game *game = survey->game;
	uint32_t neighbours[] = { function_index_floor(game, body),
		                  function_index_next(game, body) };
	bool has_kin = false;

	for (size_t i = 0; i < ARRAY_SIZE(neighbours); i++) {
		struct function_entries found =
			function_index_find(game, neighbours[i], ROLE_COUNT - 1);

		if (!found.count || labs((long)neighbours[i] - (long)body) >= NEIGHBOUR_DISTANCE ||
		    (survey->thunks_lie_apart && is_thunk(game, function_entry_at(found, 0))))
			return false;
		has_kin |= is_kin(function_entry_at(found, 0), survey->thunk);
	}
	return has_kin;
}

/* `is_only` says that the thunk makes no other call. */
static struct claim survey_call(const struct thunk_survey *survey, uint64_t pointer, uint32_t work,
                                bool is_only)
{
	const struct game *game = survey->game;
	struct claim claim = { .body = NO_FUNCTION };

	/* Through a linker's veneer, the PLT, or the wrapper that names a generic instance. */
	for (unsigned hops = 0; hops <= BODY_STUB_LIMIT; hops++) {
		struct function callee = body_of_call(game, pointer);

		if (!is_unlisted(game, callee.key))
			break;
		if (comes_right_before(survey, callee))
			return (struct claim){ callee, survey->thunk.key, 2 * work };
		if (is_only && lies_among_kin(survey, callee.key))
			claim = (struct claim){ callee, survey->thunk.key, 2 * work + 1 };
		if (!stubs_follow(game->binary, pointer, survey->pic_base, &pointer))
			break;
	}
	return claim;
}

/* The one function between a listed one and the thunk, if the binary's tables show just one. */
static struct function function_before(const struct thunk_survey *survey)
{
	const struct game *game = survey->game;
	uint32_t listed = function_index_floor(game, survey->thunk.key - 1);
	uint64_t at = game->binary->base + listed;

	if (listed == NONE || survey->thunks_lie_apart)
		return NO_FUNCTION;
	if (!binary_function_bound(game->binary, at, &at) ||
	    (!binary_function_is_bounded(game->binary, at) && /* an end, then padding */
	     !binary_function_bound(game->binary, at, &at)))
		return NO_FUNCTION;
	struct function found = body_of_call(game, at + survey->thunk.thumb);

	return is_unlisted(game, found.key) && comes_right_before(survey, found) ? found
	                                                                         : NO_FUNCTION;
}

/* A digest of the set of functions that the code calls. */
static uint64_t callees_digest(const struct thunk_code *code)
{
	uint64_t digest = 0;

	for (size_t i = 0; i < code->calls.count; i++)
		digest |= (uint64_t)1 << (code->calls.items[i].target * 2654435761U >> 16 & 63);
	return digest;
}

/* The original of a copied body is no larger than the thunk that was read, and makes the same
 * calls. */
static struct function survey_original(struct thunk_survey *survey, size_t thunk_size)
{
	struct function before = function_before(survey);
	struct lift_body code = body_locate(survey->game, before, NONE);
	uint64_t digest = callees_digest(&survey->code);

	if (!code.bytes.size || code.bytes.size > thunk_size + COPY_SLACK)
		return NO_FUNCTION;
	thunk_code_read(&survey->code, survey->game->binary, code);
	return callees_digest(&survey->code) == digest ? before : NO_FUNCTION;
}

/* Here the thunk's size is known, and takes in what it does after the call. */
static struct claim survey_wasm(const struct thunk_survey *survey, size_t size)
{
	uint32_t body = thunks_wasm_body(survey->game, survey->thunk, &survey->code);

	return (struct claim){ { .key = body },
		               survey->thunk.key,
		               2 * (uint32_t)size + (body + 1 != survey->thunk.key) };
}

/* On 32-bit x86 a call through the PLT needs the GOT's address, which is the same everywhere. */
static void find_pic_base(struct thunk_survey *survey, struct function thunk)
{
	const struct binary *binary = survey->game->binary;
	struct sites sites = { 0 };

	if (survey->pic_base || binary->cpu != CPU_X86 || binary->format != BINARY_ELF)
		return;
	sites_find(&sites, survey->game, thunk, THUNK_SIZE_LIMIT, ANALYSE_ALONE);
	for (size_t i = 0; i < sites.found.count; i++)
		if (sites.found.items[i].kind == SITE_CALL &&
		    stubs_word(binary, sites.found.items[i].value, sites.pic_base))
			survey->pic_base = sites.pic_base;
	sites_deinit(&sites);
}

static struct claim survey_thunk(struct thunk_survey *survey)
{
	const struct binary *binary = survey->game->binary;
	struct function_entry thunk = survey->thunk;
	struct function function = { binary->base + thunk.key, thunk.key, thunk.thumb };
	struct lift_body code = body_locate(survey->game, function, NONE);
	struct claim best = { .body = NO_FUNCTION };

	code.bytes = span_first(code.bytes, THUNK_SIZE_LIMIT);
	thunk_code_read(&survey->code, binary, code);
	if (game_is_wasm(survey->game))
		return survey_wasm(survey, code.bytes.size);
	find_pic_base(survey, function);
	for (size_t i = 0; i < survey->code.calls.count && best.body.key == NONE; i++) {
		struct thunk_call call = survey->code.calls.items[i];

		best = survey_call(survey, call.target, call.site, survey->code.calls.count == 1);
	}
	if (best.body.key != NONE)
		return best;
	return (struct claim){ survey_original(survey, code.bytes.size), thunk.key, NONE };
}

static int claim_compare(const void *left, const void *right)
{
	const struct claim *a = left;
	const struct claim *b = right;

	if (a->body.key != b->body.key)
		return a->body.key < b->body.key ? -1 : 1;
	return (a->work > b->work) - (a->work < b->work);
}

/* Of several thunks that lead to one body, its own does least on the way. A tie settles nothing. */
static bool thunks_settle(struct thunk_index *index, struct claim *claims, size_t count)
{
	qsort(claims, count, sizeof(*claims), claim_compare);
	for (size_t i = 0; i < count && claims[i].body.key != NONE; i++) {
		struct function body = claims[i].body;
		uint64_t thunk = claims[i].thunk;

		if ((i && claims[i - 1].body.key == body.key) ||
		    (i + 1 < count && !claim_compare(&claims[i], &claims[i + 1])))
			continue;
		if (!vector_push(&index->by_body, (uint64_t)body.key << 32 | thunk) ||
		    !vector_push(&index->by_thunk, thunk << 32 | body.key | body.thumb))
			return false;
	}
	return sort_numbers(index->by_thunk.items, index->by_thunk.count, 32);
}

static void thunks_destroy(void *pointer)
{
	struct thunk_index *index = pointer;

	vector_deinit(&index->by_thunk);
	vector_deinit(&index->by_body);
	free(index);
}

/* Collects the first entry of each thunk, and notes whether methods lie between them. */
static size_t survey_list(struct thunk_survey *survey, uint32_t *positions)
{
	struct function_entries all = function_index_all(survey->game);
	bool follows_thunk = false;
	size_t count = 0;
	size_t runs = 0;

	for (size_t i = 0; i < all.count; i++) {
		struct function_entry entry = function_entry_at(all, i);

		if (entry.role > ROLE_INSTANCE ||
		    (i && function_entry_at(all, i - 1).key == entry.key))
			continue;
		bool found = is_thunk(survey->game, entry);

		if (found)
			positions[count++] = (uint32_t)i;
		runs += found && !follows_thunk;
		follows_thunk = found;
	}
	survey->thunks_lie_apart = count > 1 && runs <= 1 + count / THUNKS_PER_RUN;
	return count;
}

static void *thunks_create(const void *owner)
{
	struct thunk_survey survey = { .game = owner };
	struct function_entries all = function_index_all(survey.game);
	uint32_t *positions = memory_resize(NULL, all.count, sizeof(*positions));
	size_t count = positions ? survey_list(&survey, positions) : 0;
	struct claim *claims = positions ? memory_new(struct claim, count) : NULL;
	struct thunk_index *index = claims ? memory_new(struct thunk_index, 1) : NULL;

	for (size_t i = 0; index && i < count; i++) {
		survey.thunk = function_entry_at(all, positions[i]);
		claims[i] = survey_thunk(&survey);
	}
	if (index && !thunks_settle(index, claims, count)) {
		thunks_destroy(index);
		index = NULL;
	}
	free(positions);
	free(claims);
	thunk_code_deinit(&survey.code);
	return index;
}

static const struct thunk_index *thunks_index(const struct game *game)
{
	static struct lazy_kind kind = { .create = thunks_create, .destroy = thunks_destroy };
	static const struct thunk_index none;
	const struct thunk_index *index =
		game->binary && game_stores_thunks(game) ? game_index(game, &kind) : NULL;

	return index ? index : &none;
}

static uint32_t partner_of(const uint64_t *pairs, size_t count, uint64_t key)
{
	size_t at = sort_lower_bound(pairs, count, key << 32);

	return at < count && pairs[at] >> 32 == key ? (uint32_t)pairs[at] : NONE;
}

struct function thunks_body(const struct game *game, uint32_t thunk)
{
	const struct thunk_index *index = thunks_index(game);
	uint32_t body = partner_of(index->by_thunk.items, index->by_thunk.count, thunk);

	return body == NONE ? NO_FUNCTION : body_of_call(game, game->binary->base + body);
}

uint32_t thunks_of_body(const struct game *game, uint32_t body)
{
	const struct thunk_index *index = thunks_index(game);

	return partner_of(index->by_body.items, index->by_body.count, body);
}

static size_t position_after(const struct thunk_index *index, uint64_t key)
{
	return sort_lower_bound(index->by_body.items, index->by_body.count, key << 32 | NONE);
}

uint32_t thunks_next(const struct game *game, uint32_t key)
{
	const struct thunk_index *index = thunks_index(game);
	size_t at = position_after(index, key);

	return at < index->by_body.count ? (uint32_t)(index->by_body.items[at] >> 32) : NONE;
}

uint32_t thunks_floor(const struct game *game, uint32_t key)
{
	const struct thunk_index *index = thunks_index(game);
	size_t at = position_after(index, key);

	return at ? (uint32_t)(index->by_body.items[at - 1] >> 32) : NONE;
}
