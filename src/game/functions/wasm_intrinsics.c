#include "game/functions/wasm_intrinsics.h"

#include "base/hash.h"
#include "base/memory.h"
#include "binary/wasm/wasm.h"
#include "game/functions/function.h"
#include "game/functions/wasm_signature.h"
#include "game/types/definition.h"
#include "metadata/parameters.h"

static const struct intrinsics {
	const char *namespace;
	const char *type;
	const char *methods;    /* between spaces */
	const char *signatures; /* without the MethodInfo, where overloads differ; else NULL */
} intrinsics[] = {
	{ "System", "Math",
	  " Acos Asin Atan Ceiling Cos Cosh Exp Floor Log Log10 Round Sin Sinh Sqrt Tan Tanh ",
	  " dd " },
	{ "System", "Math", " Abs Atan2 ", " dd ff ii jj ddd " },
	{ "UnityEngine", "Mathf",
	  " Abs Acos Asin Atan Ceil Cos Exp Floor Log Log10 Round Sin Sqrt Tan ", " ff " },
	{ "UnityEngine", "Mathf", " Atan2 Pow ", NULL },
	{ "System", "Type", " GetType ", " ii iii iiii " },
	{ "System.Reflection", "Assembly", " GetExecutingAssembly ", NULL },
	{ "System.Reflection", "MethodBase", " GetCurrentMethod ", NULL },
	{ "System.Threading", "Volatile", " Read Write ", NULL },
	{ "Unity", "ThrowStub", " ThrowNotSupportedException ", NULL },
};

static bool is_listed(const char *list, struct span word)
{
	for (const char *next; (next = strchr(list + 1, ' ')); list = next)
		if (span_equal(word, (struct span){ (const uint8_t *)list + 1,
		                                    (size_t)(next - list - 1) }))
			return true;
	return false;
}

/* Type.GetType() and Math.Abs(short) are not replaced, but share a signature with ones that are. */
static bool is_lookalike(const struct game *game, uint32_t method)
{
	uint8_t result =
		type_at_index(game, parameters_of(game->metadata, method).return_type).code;

	return result == TYPE_SHORT || result == TYPE_SBYTE ||
	       !(metadata_cell(game->metadata, COL_METHOD_FLAGS, method) & METHOD_STATIC);
}

/* Adds the method to `methods` if the row lists it. Returns true if its pointer resolves only
 * without the MethodInfo argument, which proves that this build omits it. */
static bool add_if_listed(const struct game *game, const struct intrinsics *row, uint32_t method,
                          struct map *methods)
{
	char signature[WASM_SIGNATURE_SIZE];
	uint64_t pointer = method_pointer(game, method);
	uint32_t function;

	if (!is_listed(row->methods, member_name(game->metadata, MEMBER_METHOD, method)) ||
	    !wasm_signature_of(game, method, NULL, signature))
		return false;
	bool fits_usual = wasm_resolve_pointer(game->binary, pointer, signature, &function);
	wasm_signature_drop_method_info(signature);
	if (row->signatures &&
	    (!is_listed(row->signatures, span_of(signature)) || is_lookalike(game, method)))
		return false;
	uint32_t *slot = map_slot(methods, method);
	if (slot)
		*slot = 0;
	return !fits_usual && wasm_resolve_pointer(game->binary, pointer, signature, &function);
}

/* The methods that lack the MethodInfo argument. The map is empty unless at least one of them
 * proves that this build omits it. */
static void *find_methods(const void *owner)
{
	const struct game *game = owner;
	const struct metadata *metadata = game->metadata;
	struct map *methods = memory_new(struct map, 1);
	bool is_proven = false;

	for (uint32_t type = 0; methods && type < metadata_count(metadata, SECTION_TYPES); type++) {
		struct span name = member_name(metadata, MEMBER_TYPE, type);
		for (const struct intrinsics *row = intrinsics;
		     row < intrinsics + ARRAY_SIZE(intrinsics); row++) {
			if (!span_is(name, row->type) ||
			    !definition_is(game, type, row->namespace, row->type))
				continue;
			for (uint32_t i = 0; i < member_count(metadata, MEMBER_METHOD, type); i++)
				is_proven |= add_if_listed(
					game, row, member_at(metadata, MEMBER_METHOD, type, i),
					methods);
		}
	}
	if (methods && !is_proven)
		map_deinit(methods);
	return methods;
}

static struct lazy_kind methods_kind = { .create = find_methods, .destroy = map_destroy };

bool wasm_intrinsics_lack_method_info(const struct game *game, uint32_t method)
{
	const struct map *methods = game_index(game, &methods_kind);

	return methods && map_get(methods, method) != MAP_ABSENT;
}
