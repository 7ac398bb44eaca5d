#include "code/xref/references.h"

#include "base/sort.h"
#include "code/functions/thunks.h"
#include "game/functions/function_index.h"
#include "game/types/definition.h"

enum {
	/* How many of a body's generic method slots are tried on one call. */
	HINT_LIMIT = 64,
	/* Usage lists may overlap, so their length alone bounds nothing. */
	PAIRS_PER_BODY_BYTE = 4,
	/* Methods times bytes: each method that shares a body scans it again. */
	SHARED_WORK_LIMIT = 1 << 28,
};

/* The state of one body's pass over its events. */
struct resolver {
	struct references *out;
	const struct game *game;
	struct initializers initializers;
	size_t first;      /* of this body's references */
	size_t pairs_left; /* that may still be read from usage lists */
	bool has_shared_call;
	/* The count of references when the last call, which may be a `new`, was given a slot. */
	size_t allocated_at;
};

void references_deinit(struct references *references)
{
	vector_deinit(&references->found);
	scan_deinit(&references->scan);
	map_deinit(&references->seen);
	vector_deinit(&references->bodies);
}

/* Equal for two references that read the same, such as a class and its typeof. */
static uint64_t reference_identity(const struct code_reference *reference)
{
	struct reference target = reference->target;

	if (reference->is_call)
		return (REFERENCE_KIND_COUNT + (uint64_t)reference->shared) << 32 |
		       (target.index == NONE ? reference->callee : target.index);
	if (target.kind == REFERENCE_TYPE)
		target.kind = REFERENCE_CLASS;
	if (target.kind == REFERENCE_FIELD_DATA)
		target.kind = REFERENCE_FIELD;
	return (uint64_t)target.kind << 32 | target.index;
}

/* False if the identity was seen before. */
static bool references_note(struct references *references, const struct code_reference *reference)
{
	uint32_t *value = map_slot(&references->seen, reference_identity(reference));

	if (value && *value != MAP_ABSENT)
		return false;
	if (value)
		*value = 0;
	return true;
}

static void resolver_add_slot(struct resolver *resolver, uint64_t site, uint64_t address,
                              bool is_indirect)
{
	struct code_reference reference = { .site = site, .is_indirect = is_indirect };

	if (usage_slots_find(resolver->game, address, &reference.target))
		(void)vector_push(&resolver->out->found, reference);
}

/* On ARM two paths may each form a GOT entry's address, and share the load from it. */
static void resolver_add_address(struct resolver *resolver, const struct scan_event *event)
{
	const struct binary *binary = resolver->game->binary;

	resolver_add_slot(resolver, event->site, event->value, true);
	if (binary->cpu == CPU_ARM)
		resolver_add_slot(resolver, event->site, binary_word(binary, event->value), true);
}

/* From version 27 no function but an initialiser is given a slot's address. */
static void resolver_add_runtime_call(struct resolver *resolver, const struct scan_event *call,
                                      const struct scan_event *argument, uint32_t called)
{
	const struct game *game = resolver->game;
	bool is_on_entry = called == resolver->initializers.on_entry.called;
	bool is_in_place = called == resolver->initializers.in_place.called;
	struct code_reference reference = { .site = call->site, .is_indirect = !is_in_place };

	if (game->version >= V(27)) {
		if (!argument->loaded &&
		    (usage_slots_find(game, argument->value, &reference.target) ||
		     ((is_on_entry || is_in_place) &&
		      usage_slots_decode(game, argument->value, &reference.target))))
			(void)vector_push(&resolver->out->found, reference);
		return;
	}
	struct range pairs = is_on_entry ? initializers_list(game, argument) : (struct range){ 0 };

	for (uint32_t i = 0; i < pairs.count && resolver->pairs_left; i++, resolver->pairs_left--)
		resolver_add_slot(resolver, call->site,
		                  initializers_slot_of_pair(game, pairs.first + i), true);
}

/* The generic method that a reference names, if it is one of `owners`; else NONE. */
static uint32_t resolver_hint(const struct resolver *resolver,
                              const struct code_reference *reference, struct owners owners)
{
	if (reference->target.kind != REFERENCE_SPEC)
		return NONE;
	uint32_t method = spec_method(resolver->game, reference->target.index);

	return owners_include(owners, method) ? method : NONE;
}

/* The only constructor among `owners` of the class that a reference names; else NONE. */
static uint32_t resolver_constructor(const struct resolver *resolver,
                                     const struct code_reference *reference, struct owners owners)
{
	const struct game *game = resolver->game;
	uint32_t choice = NONE;

	if (reference->target.kind != REFERENCE_CLASS)
		return NONE;
	uint32_t type = type_definition(game, type_at_index(game, reference->target.index));

	if (definition_is_value(game, type)) /* a struct is constructed without its class */
		return NONE;
	uint32_t first = member_at(game->metadata, MEMBER_METHOD, type, 0);
	size_t at = sort_lower_bound(owners.methods, owners.count, first);

	for (size_t end = MINIMUM(owners.count, at + HINT_LIMIT); at < end; at++) {
		uint32_t method = owners_at(owners, (uint32_t)at);

		if (member_owner(game->metadata, MEMBER_METHOD, method) != type)
			break;
		if (!span_is(member_name(game->metadata, MEMBER_METHOD, method), ".ctor"))
			continue;
		if (choice != NONE)
			return NONE;
		choice = method;
	}
	return choice;
}

/* A call that may be the runtime's is a method's only if the slot just before names one. */
static uint32_t resolver_name_empty(const struct resolver *resolver, struct owners owners)
{
	size_t count = resolver->out->found.count;

	if (count == resolver->first)
		return NONE;
	const struct code_reference *last = &resolver->out->found.items[count - 1];

	if (last->is_indirect)
		return NONE;
	return resolver->allocated_at == count ? resolver_constructor(resolver, last, owners)
	                                       : resolver_hint(resolver, last, owners);
}

static void resolver_add_call(struct resolver *resolver, size_t position)
{
	const struct scan *scan = &resolver->out->scan;
	const struct scan_event *call = &scan->events.items[position];
	struct initializers known = resolver->initializers;
	uint32_t called = body_of_call(resolver->game, call->value).key;
	uint32_t callee = called;
	struct owners owners = { 0 };

	if (called == NONE)
		return;
	if (called != known.on_entry.called && called != known.in_place.called) {
		const struct recent_call *found = owners_of_recent_call(
			&resolver->out->recent, resolver->game, call->value, scan->pic_base);

		callee = found->callee;
		owners = found->owners;
		/* A large binary reaches an initialiser through several veneers. */
		if (callee == known.on_entry.key || callee == known.in_place.key)
			called = callee != known.on_entry.key ? known.in_place.called
			                                      : known.on_entry.called;
	}
	if (owners.may_be_runtime) {
		uint32_t named = resolver_name_empty(resolver, owners);

		owners = (struct owners){ .count = named != NONE, .only = named };
	}
	struct range arguments = scan_arguments(scan, position);
	bool may_allocate =
		!owners.count && arguments.count && scan->events.items[arguments.first].loaded;

	resolver->allocated_at = may_allocate ? resolver->out->found.count : 0;
	if (owners.count) {
		bool is_shared = owners.count > 1;

		resolver->has_shared_call |= is_shared;
		(void)vector_push(&resolver->out->found,
		                  (struct code_reference){
					  .site = call->site,
					  .is_call = true,
					  .target = { REFERENCE_METHOD,
		                                      is_shared ? NONE : owners_at(owners, 0) },
					  .callee = callee,
					  .shared = is_shared ? owners.count : 0 });
		return;
	}
	for (uint32_t i = 0; i < arguments.count && called != NONE; i++)
		resolver_add_runtime_call(resolver, call, &scan->events.items[arguments.first + i],
		                          called);
}

static bool may_be_fragment(const void *game, uint64_t address)
{
	struct initializers initializers = initializers_find(game);
	uint32_t key = function_key_at(game, address);

	return key != initializers.on_entry.called && key != initializers.in_place.called &&
	       !function_index_find(game, key, ROLE_INSTANCE).count &&
	       thunks_of_body(game, key) == NONE;
}

void references_scan(struct scan *scan, const struct game *game, struct scan_body body)
{
	scan->may_be_fragment = may_be_fragment;
	scan->context = game;
	scan_run(scan, game->binary, body);
	scan->may_be_fragment = NULL;
	scan->context = NULL;
}

static void resolver_read_events(struct resolver *resolver)
{
	const struct scan *scan = &resolver->out->scan;

	for (size_t i = 0; i < scan->events.count; i++) {
		const struct scan_event *event = &scan->events.items[i];

		if (event->kind == SCAN_LOAD &&
		    event->width == resolver->game->binary->pointer_size)
			resolver_add_slot(resolver, event->site, event->value, false);
		else if (event->kind == SCAN_ADDRESS)
			resolver_add_address(resolver, event);
		else if (scan_is_call(event))
			resolver_add_call(resolver, i);
	}
}

/* An indirect reference stays only if it is the first sign of a slot that is never loaded. */
static void resolver_drop_needless(struct resolver *resolver)
{
	struct references *out = resolver->out;
	struct code_reference *found = out->found.items;
	size_t kept = resolver->first;

	map_clear(&out->seen);
	for (size_t i = resolver->first; i < out->found.count; i++)
		if (!found[i].is_call && !found[i].is_indirect)
			references_note(out, &found[i]);
	for (size_t i = resolver->first; i < out->found.count; i++)
		if (!found[i].is_indirect || references_note(out, &found[i]))
			found[kept++] = found[i];
	out->found.count = kept;
}

/*
 * A generic method's last argument comes from a slot that names it, loaded just before the call.
 * The compiler drops that load where it sees that the callee ignores the argument. Likewise `new`
 * loads the class just before it calls the constructor.
 */
static uint32_t resolver_choose(const struct resolver *resolver, size_t position,
                                struct owners owners)
{
	const struct code_reference *found = resolver->out->found.items;
	size_t end = MINIMUM(resolver->out->found.count, resolver->first + HINT_LIMIT);
	uint32_t choice = NONE;

	for (size_t i = position; choice == NONE && i > resolver->first && !found[i - 1].is_call;
	     i--)
		if (!found[i - 1].is_indirect)
			choice = resolver_hint(resolver, &found[i - 1], owners);
	if (choice == NONE && position > resolver->first && !found[position - 1].is_indirect)
		choice = resolver_constructor(resolver, &found[position - 1], owners);
	if (choice != NONE)
		return choice;
	for (size_t i = resolver->first; i < end; i++) {
		uint32_t hint =
			found[i].is_indirect ? resolver_hint(resolver, &found[i], owners) : NONE;

		if (hint != NONE && choice != NONE && hint != choice)
			return NONE;
		if (hint != NONE)
			choice = hint;
	}
	return choice;
}

/* Gives each call to a shared body the method that a slot names, or else a reference to each. */
static void resolver_settle_shared(struct resolver *resolver)
{
	struct references *out = resolver->out;
	size_t count = out->found.count;
	size_t end = count;

	for (size_t i = resolver->first; i < count; i++) {
		struct code_reference *call = &out->found.items[i];

		if (!call->shared)
			continue;
		call->target.index =
			resolver_choose(resolver, i, owners_find(resolver->game, call->callee));
		if (call->target.index != NONE)
			call->shared = 0;
		else if (call->shared <= REFERENCES_SHARED_LIMIT)
			end += call->shared - 1;
	}
	if (!vector_reserve(&out->found, end))
		return;
	out->found.count = end;
	for (size_t i = count; i < end; i--) {
		struct code_reference reference = out->found.items[i - 1];

		if (!reference.shared || reference.shared > REFERENCES_SHARED_LIMIT) {
			out->found.items[--end] = reference;
			continue;
		}
		struct owners owners = owners_find(resolver->game, reference.callee);

		for (uint32_t n = reference.shared; n--;) {
			reference.target.index = owners_at(owners, n);
			out->found.items[--end] = reference;
		}
	}
}

static void references_add_body(struct references *references, const struct game *game,
                                struct function function)
{
	references->body = body_locate(game, function, thunks_next(game, function.key));
	references->scan.events.count = 0;
	size_t size = references->body.bytes.size;

	if (!size || (uint64_t)owners_find(game, function.key).count * size > SHARED_WORK_LIMIT)
		return;
	struct resolver resolver = { .out = references,
		                     .game = game,
		                     .initializers = initializers_find(game),
		                     .first = references->found.count,
		                     .pairs_left = PAIRS_PER_BODY_BYTE * size };

	references_scan(&references->scan, game, references->body);
	resolver_read_events(&resolver);
	resolver_drop_needless(&resolver);
	if (resolver.has_shared_call)
		resolver_settle_shared(&resolver);
}

void references_of_body(struct references *references, const struct game *game,
                        struct function function)
{
	references->found.count = 0;
	references_add_body(references, game, function);
}

static void references_add_pointer(struct references *references, const struct game *game,
                                   struct function function)
{
	if (function.key == NONE)
		return;
	struct function body = thunks_body(game, function.key);

	references_add_body(references, game, body.key == NONE ? function : body);
}

void references_of_method(struct references *references, const struct game *game, uint32_t method)
{
	references->found.count = references->bodies.count = 0;
	if (!game->binary)
		return;
	struct function own = function_of_method(game, method);
	struct row_list instances = instances_of_method(game, method);

	references_add_pointer(references, game, own);
	if (!instances.count || !vector_reserve(&references->bodies, instances.count))
		return;
	uint64_t *bodies = references->bodies.items;

	for (uint32_t i = 0; i < instances.count; i++) {
		struct function function = function_of_instance(game, instances.rows[i]);

		bodies[i] = (uint64_t)function.key << 1 | function.thumb;
	}
	sort_numbers(bodies, instances.count, 0);
	for (size_t i = 0, count = sort_unique(bodies, instances.count); i < count; i++) {
		uint32_t key = (uint32_t)(bodies[i] >> 1);

		if (key != own.key)
			references_add_pointer(
				references, game,
				(struct function){ game->binary->base + key, key, bodies[i] & 1 });
	}
}

void references_drop_repeats(struct references *references)
{
	size_t kept = 0;

	map_clear(&references->seen);
	for (size_t i = 0; i < references->found.count; i++)
		if (references_note(references, &references->found.items[i]))
			references->found.items[kept++] = references->found.items[i];
	references->found.count = kept;
}
