#include "game/project/origin.h"

#include "base/memory.h"
#include "game/project/scripts.h"
#include "input/path.h"

enum {
	UNDECIDED = ORIGIN_RUNTIME + 1
};

/* The first match counts. */
static const struct {
	enum origin origin;
	const char *const *patterns;
} known_names[] = {
	{ ORIGIN_GAME, PATTERNS("Assembly-CSharp*", "Assembly-UnityScript*", "Assembly-Boo*") },
	{ ORIGIN_RUNTIME,
	  PATTERNS("mscorlib", "netstandard", "System", "System.*", "I18N*", "Mono.Security",
	           "Mono.Posix", "Mono.Data.*", "Microsoft.CSharp", "Boo.Lang", "UnityScript.Lang",
	           "WindowsRuntimeMetadata", "__Generated") },
	{ ORIGIN_ENGINE, PATTERNS("UnityEngine", "UnityEngine.*Module", "Unity.Scripting") },
	{ ORIGIN_PACKAGE, PATTERNS("Unity.*", "UnityEngine.*", "com.unity.*", "Cinemachine") },
	/* Libraries that are often copied into a project as source. */
	{ ORIGIN_PACKAGE,
	  PATTERNS("DOTween*", "UniTask", "UniTask.*", "UniRx*", "Zenject*", "VContainer*",
	           "Newtonsoft.*", "Google.*", "Firebase.*", "Facebook.*", "PlayFab*", "Photon*",
	           "Mirror", "Mirror.*", "FishNet.*", "Sirenix.*", "spine-*", "FMODUnity*",
	           "AK.Wwise.*", "Oculus.*", "com.rlabrecque.*", "AstarPathfindingProject",
	           "glTFast*", "UniGLTF*", "VRM", "VRMShaders.*", "NavMeshComponents") },
};

/* Unity gives the assemblies that it compiles no version and no key. */
static bool is_precompiled(const struct metadata *metadata, uint32_t assembly)
{
	for (enum column part = COL_ASSEMBLY_MAJOR; part <= COL_ASSEMBLY_REVISION; part++)
		if (metadata_cell(metadata, part, assembly))
			return true;
	return !span_is_zero(metadata_cell_bytes(metadata, COL_ASSEMBLY_KEY_TOKEN, assembly));
}

static unsigned judge_alone(const struct game *game, uint32_t image, uint32_t assembly)
{
	struct span name = metadata_text(game->metadata, COL_ASSEMBLY_NAME, assembly);

	for (size_t i = 0; i < ARRAY_SIZE(known_names); i++)
		if (path_matches_any(name, known_names[i].patterns))
			return known_names[i].origin;
	struct span script = span_from(scripts_sample(game, image), 1);

	if (path_matches(script, "Library/PackageCache*", "Library\\PackageCache*"))
		return ORIGIN_PACKAGE;
	if (script.size)
		return ORIGIN_GAME;
	return UNDECIDED;
}

static struct range references_of(const struct metadata *metadata, uint32_t assembly)
{
	struct range rows;

	metadata_range(metadata, COL_ASSEMBLY_REFERENCE_START, COL_ASSEMBLY_REFERENCE_COUNT,
	               assembly, SECTION_REFERENCED_ASSEMBLIES, &rows);
	return rows;
}

/* Each assembly enters the queue at most once. */
struct judgement {
	const struct metadata *metadata;
	uint32_t count;
	uint8_t *origins; /* by assembly */
	uint32_t *queue;
	uint32_t queued;
};

static void decide(struct judgement *judgement, uint32_t assembly, unsigned origin)
{
	if (assembly >= judgement->count || judgement->origins[assembly] != UNDECIDED)
		return;
	judgement->origins[assembly] = (uint8_t)origin;
	if (origin == ORIGIN_PACKAGE)
		judgement->queue[judgement->queued++] = assembly;
}

static bool refers_to_game(const struct judgement *judgement, uint32_t assembly)
{
	struct range rows = references_of(judgement->metadata, assembly);

	for (uint32_t row = rows.first; row - rows.first < rows.count; row++) {
		uint32_t other = metadata_cell(judgement->metadata, COL_REFERENCED_ASSEMBLY, row);

		if (other < judgement->count && judgement->origins[other] == ORIGIN_GAME)
			return true;
	}
	return false;
}

static void judge_all(struct judgement *judgement, const struct game *game)
{
	const struct metadata *metadata = game->metadata;

	memset(judgement->origins, UNDECIDED, judgement->count);
	for (uint32_t image = 0; image < metadata_count(metadata, SECTION_IMAGES); image++) {
		uint32_t assembly = metadata_cell(metadata, COL_IMAGE_ASSEMBLY, image);

		decide(judgement, assembly, judge_alone(game, image, assembly));
	}
	for (uint32_t assembly = 0; assembly < judgement->count; assembly++)
		if (is_precompiled(metadata, assembly) && !refers_to_game(judgement, assembly))
			decide(judgement, assembly, ORIGIN_PACKAGE);
	/* A library cannot depend on the game that uses it. */
	for (uint32_t next = 0; next < judgement->queued; next++) {
		struct range rows = references_of(metadata, judgement->queue[next]);

		for (uint32_t row = rows.first; row - rows.first < rows.count; row++)
			decide(judgement, metadata_cell(metadata, COL_REFERENCED_ASSEMBLY, row),
			       ORIGIN_PACKAGE);
	}
	for (uint32_t assembly = 0; assembly < judgement->count; assembly++)
		decide(judgement, assembly, ORIGIN_GAME);
}

static void *create_origins(const void *owner)
{
	const struct game *game = owner;
	uint32_t count = metadata_count(game->metadata, SECTION_ASSEMBLIES);
	struct judgement judgement = { game->metadata, count, memory_new(uint8_t, count),
		                       memory_new(uint32_t, count), 0 };

	if (judgement.origins && judgement.queue)
		judge_all(&judgement, game);
	free(judgement.queue);
	return judgement.origins;
}

enum origin origin_of_image(const struct game *game, uint32_t image)
{
	static struct lazy_kind kind = { .create = create_origins, .destroy = free };
	const uint8_t *origins = game_index(game, &kind);
	uint32_t assembly = metadata_cell(game->metadata, COL_IMAGE_ASSEMBLY, image);

	if (!origins || assembly >= metadata_count(game->metadata, SECTION_ASSEMBLIES))
		return ORIGIN_GAME;
	return origins[assembly];
}

const char *origin_name(enum origin origin)
{
	static const char *const names[] = { "game", "package", "engine", "runtime" };

	return names[origin];
}
