#include "game/burst/method.h"

#include "base/limits.h"
#include "game/burst/signature.h"
#include "game/types/definition.h"
#include "metadata/parameters.h"

enum {
	ALLOWANCE_PER_BYTE = 16 /* of a signature */
};

/* Marks an ambiguous name. It differs from NONE, which a map reads as absent. */
#define SEVERAL (NONE - 1)

static uint64_t outermost_key(struct span assembly, struct span namespace, struct span name)
{
	return hash_combine(hash_combine(hash_bytes(assembly), hash_bytes(namespace)),
	                    hash_bytes(name));
}

static uint64_t nested_key(uint32_t outer, struct span name)
{
	return hash_combine(hash_bytes(name), outer);
}

static bool add_key(struct burst_finder *finder, uint64_t key, uint32_t definition)
{
	uint32_t *slot = map_slot(&finder->definitions, key);

	if (slot)
		*slot = *slot == MAP_ABSENT || *slot == definition ? definition : SEVERAL;
	return slot != NULL;
}

static bool add_definition(struct burst_finder *finder, uint32_t definition)
{
	const struct metadata *metadata = finder->game->metadata;
	struct span name = member_name(metadata, MEMBER_TYPE, definition);
	uint32_t outer = definition_outer(finder->game, definition);

	if (outer != NONE)
		return add_key(finder, nested_key(outer, name), definition);
	struct span namespace = metadata_text(metadata, COL_TYPE_NAMESPACE, definition);
	struct span assembly = metadata_text(metadata, COL_IMAGE_NAME,
	                                     member_owner(metadata, MEMBER_TYPE, definition));
	if (span_ends_with(assembly, ".dll"))
		assembly.size -= strlen(".dll");
	/* Early manifests name no assemblies. */
	return add_key(finder, outermost_key(assembly, namespace, name), definition) &&
	       add_key(finder, outermost_key(SPAN_EMPTY, namespace, name), definition);
}

bool burst_finder_init(struct burst_finder *finder, const struct game *game)
{
	uint32_t count = metadata_count(game->metadata, SECTION_TYPES);

	*finder = (struct burst_finder){ .game = game, .allowance = game->metadata->file.size };
	bool has_memory = map_reserve(&finder->definitions, 2 * (size_t)count);
	for (uint32_t i = 0; has_memory && i < count; i++)
		has_memory = add_definition(finder, i);
	return has_memory;
}

void burst_finder_deinit(struct burst_finder *finder)
{
	map_deinit(&finder->definitions);
}

static uint32_t find_definition(const struct burst_finder *finder, struct span assembly,
                                struct span path)
{
	struct span part = burst_name_take(&path);
	struct span name = burst_name_without_namespace(part);
	struct span namespace =
		span_first(part, name.size < part.size ? part.size - name.size - 1 : 0);
	uint32_t definition =
		map_get(&finder->definitions, outermost_key(assembly, namespace, name));

	while (path.size && definition < SEVERAL)
		definition = map_get(&finder->definitions,
		                     nested_key(definition, burst_name_take(&path)));
	return definition < SEVERAL ? definition : NONE;
}

static bool spend(struct burst_finder *finder, uint64_t cost)
{
	finder->allowance -= MINIMUM(cost, finder->allowance);
	return finder->allowance != 0;
}

static struct span innermost_name(struct span path)
{
	struct span name = burst_name_without_namespace(burst_name_take(&path));

	while (path.size)
		name = burst_name_take(&path);
	return name;
}

/* Whether the type matches the manifest's. A type that the game does not reveal matches
 * anything. */
static bool type_fits(const struct game *game, struct type type, struct burst_type wanted,
                      unsigned depth)
{
	if (type.code == TYPE_UNKNOWN || type_is_parameter(type) || depth == LIMIT_TYPE_DEPTH)
		return true;
	if (type.byref != span_ends_with(wanted.suffix, "&"))
		return false;
	wanted.suffix.size -= type.byref;
	if (span_ends_with(wanted.suffix, "*")) {
		wanted.suffix.size--;
		return type.code == TYPE_POINTER &&
		       type_fits(game, type_element(game, type), wanted, depth + 1);
	}
	uint32_t definition = type_definition(game, type);
	if (definition == NONE || wanted.suffix.size)
		return definition == NONE && type.code != TYPE_POINTER;
	if (!span_equal(member_name(game->metadata, MEMBER_TYPE, definition),
	                innermost_name(wanted.name)))
		return false;

	struct arguments arguments = type_arguments(game, type);
	struct burst_type argument;
	for (uint32_t i = 0; i < arguments.count && burst_list_take(&wanted.arguments, &argument);
	     i++)
		if (!type_fits(game, arguments_type(game, arguments, i), argument, depth + 1))
			return false;
	return true;
}

/* What a method must match: a signature, or for a job the method of its interface. */
struct wanted_method {
	struct burst_signature signature;
	bool is_job;
	uint32_t declaration;
};

static bool fits_signature(struct burst_finder *finder, uint32_t method, struct burst_list list)
{
	const struct game *game = finder->game;
	struct parameters parameters = parameters_of(game->metadata, method);
	struct burst_type wanted;
	uint32_t i = 0;

	if (!spend(finder, list.rest.size))
		return false;
	for (; burst_list_take(&list, &wanted); i++)
		if (i == parameters.count ||
		    !type_fits(game,
		               type_at_index(game, parameters_type(game->metadata, &parameters, i)),
		               wanted, 0))
			return false;
	return i == parameters.count;
}

static bool fits_declaration(struct burst_finder *finder, uint32_t method, uint32_t declaration)
{
	const struct metadata *metadata = finder->game->metadata;
	struct parameters own = parameters_of(metadata, method);
	struct parameters declared = parameters_of(metadata, declaration);

	if (declaration == NONE || own.count != declared.count || !spend(finder, own.count))
		return false;
	for (uint32_t i = 0; i < own.count; i++)
		if (parameters_type(metadata, &own, i) != parameters_type(metadata, &declared, i))
			return false;
	return true;
}

/* 0 rules the method out; of the others, the highest wins. */
static unsigned rank_method(struct burst_finder *finder, uint32_t method,
                            const struct wanted_method *wanted)
{
	struct span name = member_name(finder->game->metadata, MEMBER_METHOD, method);

	if (!wanted->is_job)
		return span_equal(name, wanted->signature.name) &&
		       fits_signature(finder, method, wanted->signature.parameters);
	bool is_explicit = span_ends_with(name, ".Execute");
	if (!is_explicit && !span_is(name, "Execute"))
		return 0;
	return fits_declaration(finder, method, wanted->declaration) ? 2 + is_explicit : 1;
}

static uint32_t choose_method(struct burst_finder *finder, uint32_t definition,
                              const struct wanted_method *wanted)
{
	const struct metadata *metadata = finder->game->metadata;
	uint32_t count = definition == NONE ? 0 : member_count(metadata, MEMBER_METHOD, definition);
	uint32_t chosen = NONE;
	unsigned best = 0;

	for (uint32_t i = 0; i < count && spend(finder, 1); i++) {
		uint32_t method = member_at(metadata, MEMBER_METHOD, definition, i);
		unsigned rank = rank_method(finder, method, wanted);
		if (rank && rank >= best)
			chosen = rank == best ? NONE : method;
		best = MAXIMUM(best, rank);
	}
	return finder->allowance ? chosen : NONE;
}

/* The wrapper of IJobFor is nested in IJobForExtensions, that of IJobChunk
 * in JobChunkExtensions. */
static bool is_named_after(struct span wrapper_owner, struct span interface)
{
	if (!span_ends_with(wrapper_owner, "Extensions"))
		return false;
	wrapper_owner.size -= strlen("Extensions");
	return span_equal(wrapper_owner, interface) ||
	       span_equal(wrapper_owner, span_from(interface, 1));
}

/* The Execute of the job's interface. Among several, the wrapper's name decides. */
static uint32_t find_declaration(struct burst_finder *finder, uint32_t job,
                                 struct burst_type wrapper)
{
	const struct game *game = finder->game;
	struct span wrapper_owner = burst_name_without_namespace(burst_name_take(&wrapper.name));
	uint32_t found = NONE;
	struct range rows;

	definition_interfaces(game, job, &rows);
	for (uint32_t i = 0; i < rows.count && spend(finder, 1); i++) {
		uint32_t interface = type_definition(
			game, type_in_cell(game, COL_INTERFACE_TYPE, rows.first + i));
		uint32_t declaration = choose_method(
			finder, interface,
			&(struct wanted_method){ .is_job = true, .declaration = NONE });
		if (is_named_after(wrapper_owner,
		                   member_name(game->metadata, MEMBER_TYPE, interface)))
			return declaration;
		if (declaration != NONE)
			found = found == NONE ? declaration : SEVERAL;
	}
	return found == SEVERAL ? NONE : found;
}

uint32_t burst_finder_method(struct burst_finder *finder, struct span signature)
{
	struct wanted_method wanted = { .signature = burst_signature_parse(signature) };
	struct burst_type owner = wanted.signature.owner;

	finder->allowance += ALLOWANCE_PER_BYTE * (uint64_t)signature.size;
	wanted.is_job = burst_signature_job(&wanted.signature, &owner);
	uint32_t definition = find_definition(finder, owner.assembly, owner.name);
	if (wanted.is_job)
		wanted.declaration = find_declaration(finder, definition, wanted.signature.owner);
	return choose_method(finder, definition, &wanted);
}
