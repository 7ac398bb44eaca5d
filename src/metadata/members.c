#include "metadata/members.h"

#include "base/memory.h"
#include "metadata/flags.h"

static const struct {
	const char *name;
	enum section section;
	enum section owners;
	enum column start;
	enum column count;
	enum column name_column;
	enum column token;
	enum column image_start; /* tokens count from here when rows have none */
	uint32_t token_table;
} kinds[MEMBER_KIND_COUNT] = {
	[MEMBER_FIELD] = { "field", SECTION_FIELDS, SECTION_TYPES, COL_TYPE_FIELD_START,
	                   COL_TYPE_FIELD_COUNT, COL_FIELD_NAME, COL_FIELD_TOKEN,
	                   COL_IMAGE_FIELD_START, 0x04000000 },
	[MEMBER_PROPERTY] = { "property", SECTION_PROPERTIES, SECTION_TYPES,
	                      COL_TYPE_PROPERTY_START, COL_TYPE_PROPERTY_COUNT, COL_PROPERTY_NAME,
	                      COL_PROPERTY_TOKEN, COL_IMAGE_PROPERTY_START, 0x17000000 },
	[MEMBER_EVENT] = { "event", SECTION_EVENTS, SECTION_TYPES, COL_TYPE_EVENT_START,
	                   COL_TYPE_EVENT_COUNT, COL_EVENT_NAME, COL_EVENT_TOKEN,
	                   COL_IMAGE_EVENT_START, 0x14000000 },
	[MEMBER_METHOD] = { "method", SECTION_METHODS, SECTION_TYPES, COL_TYPE_METHOD_START,
	                    COL_TYPE_METHOD_COUNT, COL_METHOD_NAME, COL_METHOD_TOKEN,
	                    COL_IMAGE_METHOD_START, 0x06000000 },
	[MEMBER_TYPE] = { "type", SECTION_TYPES, SECTION_IMAGES, COL_IMAGE_TYPE_START,
	                  COL_IMAGE_TYPE_COUNT, COL_TYPE_NAME, COL_TYPE_TOKEN, COL_IMAGE_TYPE_START,
	                  0x02000000 },
};

/* A type's generated methods (from version 110) lie apart from its others. */
enum run {
	RUN_ORDINARY,
	RUN_GENERATED,
	RUN_COUNT
};

struct holding {
	struct range runs[RUN_COUNT];
};

struct ownership {
	uint32_t *owners[MEMBER_KIND_COUNT];         /* by row */
	struct holding *holdings[MEMBER_KIND_COUNT]; /* by owner */
};

static struct holding stored_holding(const struct metadata *metadata, enum member_kind kind,
                                     uint32_t owner)
{
	struct holding holding = { .runs[RUN_ORDINARY] = {
					   metadata_cell(metadata, kinds[kind].start, owner),
					   metadata_cell(metadata, kinds[kind].count, owner),
				   } };

	if (kind != MEMBER_METHOD || !metadata_count(metadata, SECTION_GENERATED_RUNS) ||
	    !(metadata_cell(metadata, COL_TYPE_BITS, owner) & TYPE_BIT_GENERATED_METHODS))
		return holding;
	uint32_t row = metadata_search(metadata, COL_GENERATED_DEFINITION,
	                               metadata_rows(metadata, SECTION_GENERATED_RUNS), owner);
	uint32_t count = metadata_cell(metadata, COL_GENERATED_COUNT, row);
	count = MINIMUM(count, holding.runs[RUN_ORDINARY].count);
	holding.runs[RUN_ORDINARY].count -= count;
	holding.runs[RUN_GENERATED] =
		(struct range){ metadata_cell(metadata, COL_GENERATED_START, row), count };
	return holding;
}

/* Flags for each boundary between two rows: whether a stored range starts or ends there. */
enum {
	EDGE_STARTS = 1,
	EDGE_ENDS = 2,
};

struct claims {
	uint32_t *owners;
	uint8_t *edges;
	uint32_t row_count;
};

static void mark_edges(struct claims *claims, struct range *run)
{
	if (run->first >= claims->row_count)
		run->count = 0;
	if (!run->count)
		return;
	claims->edges[run->first] |= EDGE_STARTS;
	if (run->count <= claims->row_count - run->first)
		claims->edges[run->first + run->count] |= EDGE_ENDS;
}

/* In a sound file each range starts where another ends. A range that touches no other at either end
 * is probably damaged. */
static bool meets_a_neighbour(const struct claims *claims, struct range run)
{
	return run.count && ((claims->edges[run.first] & EDGE_ENDS) ||
	                     (run.count <= claims->row_count - run.first &&
	                      (claims->edges[run.first + run.count] & EDGE_STARTS)));
}

/* Shortens the run to the rows that no other owner has. */
static void claim_run(struct claims *claims, struct range *run, uint32_t owner)
{
	uint32_t limit = run->count ? MINIMUM(run->count, claims->row_count - run->first) : 0;
	uint32_t count = 0;

	for (; count < limit; count++) {
		uint32_t *taken = &claims->owners[run->first + count];
		if (*taken != NONE && (count || *taken != owner))
			break;
		*taken = owner;
	}
	run->count = count;
}

/* Gives each row at most one owner. Ranges that touch a neighbour first reserve their first row, so
 * that a count that is too large stops at the next range. The other ranges get what is left. */
static void settle_claims(struct claims *claims, struct holding *holdings, uint32_t owner_count)
{
	claims->edges[0] = EDGE_ENDS;
	claims->edges[claims->row_count] |= EDGE_STARTS;
	for (uint32_t owner = 0; owner < owner_count; owner++)
		for (enum run run = 0; run < RUN_COUNT; run++)
			mark_edges(claims, &holdings[owner].runs[run]);
	for (uint32_t owner = 0; owner < owner_count; owner++) {
		struct range first = holdings[owner].runs[RUN_ORDINARY];
		if (meets_a_neighbour(claims, first) && claims->owners[first.first] == NONE)
			claims->owners[first.first] = owner;
	}
	for (int strays = 0; strays <= 1; strays++) {
		for (uint32_t owner = 0; owner < owner_count; owner++) {
			struct range *runs = holdings[owner].runs;
			bool has_claimed = runs[RUN_ORDINARY].count &&
			                   claims->owners[runs[RUN_ORDINARY].first] == owner;
			if (has_claimed != (bool)strays)
				claim_run(claims, &runs[RUN_ORDINARY], owner);
			if (strays)
				claim_run(claims, &runs[RUN_GENERATED], owner);
		}
	}
}

static bool find_owners(struct metadata *metadata, enum member_kind kind)
{
	uint32_t row_count = metadata_count(metadata, kinds[kind].section);
	uint32_t owner_count = metadata_count(metadata, kinds[kind].owners);
	struct holding *holdings = memory_new(struct holding, owner_count);
	struct claims claims = {
		.owners = memory_resize(NULL, row_count, sizeof(uint32_t)),
		.edges = memory_new(uint8_t, (size_t)row_count + 1),
		.row_count = row_count,
	};
	bool allocated = holdings && claims.owners && claims.edges;

	metadata->ownership->holdings[kind] = holdings;
	metadata->ownership->owners[kind] = claims.owners;
	if (allocated) {
		memset(claims.owners, 0xff, row_count * sizeof(uint32_t));
		for (uint32_t owner = 0; owner < owner_count; owner++)
			holdings[owner] = stored_holding(metadata, kind, owner);
		settle_claims(&claims, holdings, owner_count);
	}
	free(claims.edges);
	return allocated;
}

bool members_init(struct metadata *metadata)
{
	metadata->ownership = memory_new(struct ownership, 1);
	for (enum member_kind kind = 0; kind < MEMBER_KIND_COUNT; kind++)
		if (!metadata->ownership || !find_owners(metadata, kind))
			return false;
	return true;
}

void members_deinit(struct metadata *metadata)
{
	for (enum member_kind kind = 0; metadata->ownership && kind < MEMBER_KIND_COUNT; kind++) {
		free(metadata->ownership->owners[kind]);
		free(metadata->ownership->holdings[kind]);
	}
	free(metadata->ownership);
}

enum section member_section(enum member_kind kind)
{
	return kinds[kind].section;
}

const char *member_kind_name(enum member_kind kind)
{
	return kinds[kind].name;
}

static const struct range *runs_of(const struct metadata *metadata, enum member_kind kind,
                                   uint32_t owner)
{
	static const struct holding nothing;

	if (owner >= metadata_count(metadata, kinds[kind].owners))
		return nothing.runs;
	return metadata->ownership->holdings[kind][owner].runs;
}

uint32_t member_count(const struct metadata *metadata, enum member_kind kind, uint32_t owner)
{
	const struct range *runs = runs_of(metadata, kind, owner);

	return runs[RUN_ORDINARY].count + runs[RUN_GENERATED].count;
}

uint32_t member_at(const struct metadata *metadata, enum member_kind kind, uint32_t owner,
                   uint32_t position)
{
	const struct range *runs = runs_of(metadata, kind, owner);

	if (position < runs[RUN_ORDINARY].count)
		return runs[RUN_ORDINARY].first + position;
	position -= runs[RUN_ORDINARY].count;
	return position < runs[RUN_GENERATED].count ? runs[RUN_GENERATED].first + position : NONE;
}

uint32_t member_owner(const struct metadata *metadata, enum member_kind kind, uint32_t row)
{
	if (row >= metadata_count(metadata, kinds[kind].section))
		return NONE;
	return metadata->ownership->owners[kind][row];
}

uint32_t member_position(const struct metadata *metadata, enum member_kind kind, uint32_t row)
{
	const struct range *runs = runs_of(metadata, kind, member_owner(metadata, kind, row));

	if (row - runs[RUN_ORDINARY].first < runs[RUN_ORDINARY].count)
		return row - runs[RUN_ORDINARY].first;
	if (row - runs[RUN_GENERATED].first < runs[RUN_GENERATED].count)
		return runs[RUN_ORDINARY].count + row - runs[RUN_GENERATED].first;
	return NONE;
}

uint32_t member_image(const struct metadata *metadata, enum member_kind kind, uint32_t row)
{
	uint32_t type = kind == MEMBER_TYPE ? row : member_owner(metadata, kind, row);

	return member_owner(metadata, MEMBER_TYPE, type);
}

bool members_are_cut(const struct metadata *metadata, enum member_kind kind, uint32_t owner)
{
	return member_count(metadata, kind, owner) !=
	       metadata_cell(metadata, kinds[kind].count, owner);
}

enum column member_name_column(enum member_kind kind)
{
	return kinds[kind].name_column;
}

struct span member_name(const struct metadata *metadata, enum member_kind kind, uint32_t row)
{
	return metadata_text(metadata, kinds[kind].name_column, row);
}

uint32_t member_token(const struct metadata *metadata, enum member_kind kind, uint32_t row)
{
	if (metadata_has(metadata, kinds[kind].token)) {
		uint32_t token = metadata_cell(metadata, kinds[kind].token, row);
		/* Version 16 stores a method's row without its table. */
		return token && token == token_row(token) ? token | kinds[kind].token_table : token;
	}
	if (metadata->version < V(110))
		return 0;
	uint32_t first_generated = metadata_count(metadata, SECTION_METHODS) -
	                           metadata_count(metadata, SECTION_GENERATED_TOKENS);
	if (kind == MEMBER_METHOD && row >= first_generated)
		return metadata_cell(metadata, COL_GENERATED_TOKEN, row - first_generated);
	uint32_t start =
		metadata_cell(metadata, kinds[kind].image_start, member_image(metadata, kind, row));
	return start <= row ? kinds[kind].token_table | token_row(row - start + 1) : 0;
}

uint32_t member_accessor(const struct metadata *metadata, enum member_kind kind, uint32_t row,
                         enum column accessor)
{
	return member_at(metadata, MEMBER_METHOD, member_owner(metadata, kind, row),
	                 metadata_cell(metadata, accessor, row));
}

bool member_has_body(const struct metadata *metadata, uint32_t method)
{
	return !(metadata_cell(metadata, COL_METHOD_FLAGS, method) &
	         (METHOD_ABSTRACT | METHOD_PINVOKE)) &&
	       !(metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) &
	         (METHOD_IMPL_NOT_IL | METHOD_IMPL_INTERNAL_CALL));
}
