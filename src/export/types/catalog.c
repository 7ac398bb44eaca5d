#include "export/types/catalog.h"

#include "export/dumper/labels.h"
#include "game/types/definition.h"

enum {
	/* `class Node<T> { Node<T[]> next; }` leads to new instances without end. */
	FURTHEST_DISTANCE = 6,
	RECORD_COST = 16, /* in fields */
};

struct catalog_builder {
	const struct view *view;
	const struct game *game;
	struct type_catalog *catalog;
	struct c_names names;
	struct buffer label;
	struct buffer name;
	struct layout *layout; /* of the one type being examined */
	VECTOR(uint32_t) held; /* a stack of the structs that must be defined first */
	uint64_t fields_left;
	bool failed;
};

/* Names what `label` spells. */
static const char *claim_name(struct catalog_builder *builder, uint32_t position)
{
	builder->name.size = 0;
	shape_write_name(&builder->name, &builder->names, buffer_since(&builder->label, 0),
	                 position);
	const char *name = arena_copy(&builder->catalog->arena, buffer_since(&builder->name, 0));
	builder->failed |= !name || builder->name.failed || builder->label.failed;
	return name ? name : "";
}

static const char *claim_part(struct catalog_builder *builder, const char *owner, struct span part)
{
	builder->label.size = 0;
	buffer_text(&builder->label, owner);
	buffer_char(&builder->label, '.');
	buffer_span(&builder->label, part);
	return claim_name(builder, (uint32_t)builder->names.taken.count);
}

static void *allocate(struct catalog_builder *builder, size_t size)
{
	void *memory = arena_alloc(&builder->catalog->arena, size);

	builder->failed |= !memory;
	return memory;
}

/* Copies the contexts that lie in builder->layout, which is about to be reused. Their outer
 * contexts elsewhere are already in the catalog. */
static const struct type_context *keep_context(struct catalog_builder *builder,
                                               const struct type_context *context)
{
	if ((uintptr_t)context - (uintptr_t)builder->layout >= sizeof(struct layout))
		return context;
	struct type_context *copy = allocate(builder, sizeof(*copy));
	if (copy) {
		*copy = *context;
		copy->outer = keep_context(builder, context->outer);
	}
	return copy;
}

static enum record_kind kind_of(const struct game *game, const struct field_shape *shape)
{
	uint32_t definition = type_definition(game, shape->type);
	struct type underlying = definition_underlying(game, definition);

	if (shape->is_array)
		return RECORD_ARRAY;
	if (underlying.code >= TYPE_BOOL && underlying.code <= TYPE_ULONG && !underlying.inferred)
		return RECORD_ENUM;
	if (!game->binary || definition == NONE ||
	    (metadata_cell(game->metadata, COL_TYPE_FLAGS, definition) & TYPE_FLAG_INTERFACE))
		return RECORD_OPAQUE;
	return definition_is_value(game, definition) ? RECORD_STRUCT : RECORD_CLASS;
}

static void write_label(struct buffer *out, const struct view *view,
                        const struct field_shape *shape, enum record_kind kind)
{
	uint32_t definition = type_definition(view->game, shape->type);

	if (definition == NONE) {
		spell_type(out, view, shape->type, shape->context, SPELL_FULL);
	} else {
		spell_definition_name(out, view, definition, SPELL_FULL);
		if (kind != RECORD_ENUM)
			labels_write_arguments(out, view, type_arguments(view->game, shape->type),
			                       shape->context);
	}
	if (shape->is_array)
		buffer_text(out, ".Array");
}

static void name_constants(struct catalog_builder *builder, struct record *record)
{
	const struct metadata *metadata = builder->game->metadata;
	uint32_t definition = type_definition(builder->game, record->type);
	uint32_t count = member_count(metadata, MEMBER_FIELD, definition);

	record->more_names = allocate(builder, (count + 1) * sizeof(const char *));
	for (uint32_t i = 0; record->more_names && i < count; i++) {
		uint32_t field = member_at(metadata, MEMBER_FIELD, definition, i);
		struct value value;

		if (!shape_constant(builder->game, field, &value))
			continue;
		const char *name = record->more_names[i] = claim_part(
			builder, record->name, member_name(metadata, MEMBER_FIELD, field));
		if (shape_fits_int(&value))
			continue;
		uint32_t *macro = map_slot(&builder->catalog->macros, hash_bytes(span_of(name)));
		if (macro)
			*macro = 0;
	}
}

static bool spend(struct catalog_builder *builder, uint64_t fields)
{
	builder->catalog->is_cut |= fields > builder->fields_left;
	builder->fields_left -= MINIMUM(fields, builder->fields_left);
	return !builder->catalog->is_cut && !builder->failed;
}

/* The shape's record, which is added if it is new. NONE if it has none. */
static uint32_t add_record(struct catalog_builder *builder, const struct field_shape *shape,
                           unsigned distance)
{
	struct type_catalog *catalog = builder->catalog;
	uint32_t row = shape->has_key ? map_get(&catalog->by_key, shape->key) : NONE;

	if (!shape->has_key || row != MAP_ABSENT || distance > FURTHEST_DISTANCE ||
	    !spend(builder, RECORD_COST))
		return row;
	struct record record = { .type = shape->type,
		                 .context = keep_context(builder, shape->context),
		                 .position = NONE,
		                 .kind = (uint8_t)kind_of(builder->game, shape),
		                 .distance = (uint8_t)distance };
	row = (uint32_t)catalog->records.count;
	builder->label.size = 0;
	write_label(&builder->label, builder->view, shape, record.kind);
	record.name = claim_name(builder, row);
	uint32_t *slot = map_slot(&catalog->by_key, shape->key);
	if (slot && vector_push(&catalog->records, record))
		return *slot = row;
	builder->failed = true;
	return NONE;
}

static void add_field_type(struct catalog_builder *builder, const struct record *owner,
                           struct type type, const struct type_context *context, bool is_instance)
{
	struct field_shape shape = shape_of(builder->game, type, context);
	bool is_held = is_instance && !shape.stars;
	uint32_t row = add_record(builder, &shape, owner->distance + !is_held);

	if (row != NONE && is_held)
		builder->failed |= !vector_push(&builder->held, row);
}

static void name_block(struct catalog_builder *builder, struct record *record, enum storage storage)
{
	if (!record->more_names)
		record->more_names = allocate(builder, STORAGE_CONST * sizeof(const char *));
	if (record->more_names && !record->more_names[storage])
		record->more_names[storage] = claim_part(
			builder, record->name,
			span_of(storage == STORAGE_STATIC ? "Statics" : "ThreadStatics"));
}

static void examine_fields(struct catalog_builder *builder, struct record *record)
{
	struct layout *layout = builder->layout;

	layout_init(layout, builder->game, record->type, record->context);
	for (unsigned level = 0; level < layout->ancestry.count; level++)
		spend(builder, 1 + member_count(builder->game->metadata, MEMBER_FIELD,
		                                layout->ancestry.items[level].definition));
	for (size_t i = 0; i < layout->fields.count; i++) {
		const struct placed_field *placed = &layout->fields.items[i];
		bool is_instance = placed->field.storage == STORAGE_INSTANCE;

		if (placed->field.offset == NONE || !placed->extent.size)
			continue;
		add_field_type(builder, record, placed->field.type,
		               ancestor_context(&layout->ancestry.items[placed->level]),
		               is_instance);
		if (!is_instance)
			name_block(builder, record, placed->field.storage);
	}
	layout_deinit(layout);
}

static void visit(struct catalog_builder *builder, uint32_t row, unsigned depth)
{
	struct type_catalog *catalog = builder->catalog;
	struct record record = catalog->records.items[row]; /* a copy, as the vector will grow */
	size_t first_held = builder->held.count;

	if (record.is_visited || record.kind == RECORD_OPAQUE || depth > LIMIT_TYPE_DEPTH ||
	    !spend(builder, 1))
		return;
	record.is_visited = true;
	if (record.kind == RECORD_ENUM)
		name_constants(builder, &record);
	else if (record.kind != RECORD_ARRAY)
		examine_fields(builder, &record);
	else if (type_size_of(builder->game, record.type, record.context).size)
		add_field_type(builder, &record, record.type, record.context, true);
	catalog->records.items[row] = record;
	for (size_t i = first_held; i < builder->held.count; i++)
		visit(builder, builder->held.items[i], depth + 1);
	builder->held.count = first_held;
	if (catalog->is_cut)
		return;
	catalog->records.items[row].position = (uint32_t)catalog->order.count;
	builder->failed |= !vector_push(&catalog->order, row);
}

static void visit_all(struct catalog_builder *builder, bool only_enums)
{
	for (uint32_t row = 0; row < builder->catalog->records.count; row++)
		if (!only_enums || builder->catalog->records.items[row].kind == RECORD_ENUM)
			visit(builder, row, 0);
}

static void add_listed(struct catalog_builder *builder, struct type type)
{
	struct field_shape shape = shape_of(builder->game, type, NULL);

	if ((shape.is_array || shape.type.code == TYPE_GENERIC) &&
	    kind_of(builder->game, &shape) != RECORD_OPAQUE)
		add_record(builder, &shape, 0);
}

/* Adds the generic types whose methods have code. The binary's table of types often lacks them. */
static void add_owners_of_instances(struct catalog_builder *builder)
{
	const struct game *game = builder->game;
	struct map seen = { 0 };

	for (uint32_t row = 0; row < instance_count(game); row++) {
		struct spec_row spec = spec_row_at(game, instance_at(game, row).spec);
		uint32_t owner = member_owner(game->metadata, MEMBER_METHOD, spec.method);
		if (owner == NONE || spec.class_inst == NONE)
			continue;
		struct type type = type_instantiate(owner, spec.class_inst);
		uint32_t *mark = map_slot(&seen, type.data);
		if (!mark || *mark != MAP_ABSENT)
			continue;
		*mark = 0;
		add_listed(builder, type);
	}
	map_deinit(&seen);
}

/* Definitions come first, so that they get the plain names. */
static void build(struct catalog_builder *builder)
{
	const struct game *game = builder->game;
	const struct array *classes = game_array(game, ARRAY_GENERIC_CLASSES);

	for (uint32_t row = 0; row < metadata_count(game->metadata, SECTION_TYPES); row++) {
		struct field_shape shape = { type_of_definition(game, row), .has_key = true,
			                     .key = row };
		if ((!definition_is_generic(game, row) || kind_of(game, &shape) == RECORD_ENUM) &&
		    !definition_is(game, row, "", "<Module>"))
			add_record(builder, &shape, 0);
	}
	visit_all(builder, true);
	for (uint32_t row = 0; row < classes->count; row++)
		if (array_at(classes, row))
			add_listed(builder, (struct type){ .data = array_at(classes, row),
			                                   .code = TYPE_GENERIC });
	for (uint32_t row = 0; row < game_array(game, ARRAY_TYPES)->count; row++)
		add_listed(builder, type_at_index(game, row));
	visit_all(builder, false);
	if (game->binary)
		add_owners_of_instances(builder);
	visit_all(builder, false);
}

static void destroy_catalog(void *index)
{
	struct type_catalog *catalog = index;

	vector_deinit(&catalog->records);
	vector_deinit(&catalog->order);
	map_deinit(&catalog->by_key);
	map_deinit(&catalog->macros);
	arena_deinit(&catalog->arena);
	free(catalog);
}

static void *create_catalog(const void *owner)
{
	const struct view *view = owner;
	uint64_t failures = memory_failures();
	struct layout layout;
	struct catalog_builder builder = { view, view->game, memory_new(struct type_catalog, 1),
		                           .layout = &layout, .fields_left = LIMIT_HEADER_FIELDS };

	if (!builder.catalog)
		return NULL;
	c_names_init(&builder.names, view);
	build(&builder);
	c_names_deinit(&builder.names);
	buffer_deinit(&builder.label);
	buffer_deinit(&builder.name);
	vector_deinit(&builder.held);
	if (!builder.failed && failures == memory_failures())
		return builder.catalog;
	destroy_catalog(builder.catalog);
	return NULL;
}

const struct type_catalog *type_catalog_of(const struct view *view)
{
	static struct lazy_kind kind = { .create = create_catalog, .destroy = destroy_catalog };

	return view_index(view, &kind);
}

const struct record *type_catalog_find(const struct type_catalog *catalog,
                                       const struct field_shape *shape)
{
	uint32_t found = shape->has_key ? map_get(&catalog->by_key, shape->key) : MAP_ABSENT;

	return found == MAP_ABSENT ? NULL : &catalog->records.items[found];
}
