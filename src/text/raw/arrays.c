/* The arrays of both registrations and of the code-gen modules in tables/. */
#include "base/memory.h"
#include "base/sort.h"
#include "game/registration/structure.h"
#include "text/raw/tables.h"

/*
 * The members of a row, in order: a letter for the kind, then the name. `p` is a pointer, `i` a
 * 32-bit number and `x` one in hex. Those past the row's end are of a later version.
 */
#define FIELDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const *const array_fields[ARRAY_NAME_COUNT] = {
	[ARRAY_MARSHALING_FUNCTIONS] = FIELDS("p toNative", "p fromNative", "p cleanup"),
	[ARRAY_INTEROP] = FIELDS("p delegateWrapper", "p toNative", "p fromNative", "p cleanup",
	                         "p comWrapper", "p guid", "p type"),
	[ARRAY_WINRT_FACTORIES] = FIELDS("p type", "p factory"),
	[ARRAY_INSTANCES] = FIELDS("i spec", "i pointer", "i invoker", "i adjustor"),
	[ARRAY_SPECS] = FIELDS("i method", "i classInst", "i methodInst"),
	[ARRAY_METHOD_REFERENCES] = FIELDS("i index"),
};

static const char *const *const module_fields[MODULE_ARRAY_NAME_COUNT] = {
	[MODULE_THUNKS] = FIELDS("x token", "p pointer"),
	[MODULE_INVOKER_INDICES] = FIELDS("i invoker"),
	[MODULE_CALLBACK_INDICES] = FIELDS("x token", "i wrapper", "p slot", "i spec"),
	[MODULE_RGCTX_RANGES] = FIELDS("x token", "i start", "i count"),
	[MODULE_RGCTXS] = FIELDS("i kind", "i index"),
	[MODULE_EAGER_TYPES] = FIELDS("i definition"),
};

static const char *const *const pointer_fields = FIELDS("p pointer");
static const char *const *const flat_offset_fields = FIELDS("i offset");
static const char *const *const flat_size_fields =
	FIELDS("i instanceSize", "i nativeSize", "i staticSize", "i threadStaticSize");
static const char *const *const indirect_rgctx_fields = FIELDS("i kind", "p data");

static bool is_flat(const struct game *game, enum array_name name)
{
	return game->registration.flat_offsets &&
	       (name == ARRAY_FIELD_OFFSETS || name == ARRAY_TYPE_SIZES);
}

static const char *const *fields_of_array(const struct game *game, enum array_name name)
{
	if (is_flat(game, name))
		return name == ARRAY_FIELD_OFFSETS ? flat_offset_fields : flat_size_fields;
	return array_fields[name] ? array_fields[name] : pointer_fields;
}

static bool has_indirect_rgctxs(const struct game *game, enum module_array_name name)
{
	return name == MODULE_RGCTXS && game->version >= V(27.2);
}

static const char *const *fields_of_module(const struct game *game, enum module_array_name name)
{
	if (has_indirect_rgctxs(game, name))
		return indirect_rgctx_fields;
	return module_fields[name] ? module_fields[name] : pointer_fields;
}

static void write_names(struct buffer *out, const char *const *fields)
{
	buffer_text(out, "row\tva\t");
	for (; *fields; fields++)
		cell_word(out, *fields + 2);
}

static void write_stored(struct buffer *out, const struct view *view, const struct array *array,
                         uint32_t row, const char *const *fields)
{
	cell_uint(out, row);
	raw_cell_hex(out, array->va + (uint64_t)row * array->stride);
	for (unsigned offset = 0; *fields; fields++) {
		unsigned width = **fields == 'p' ? view->game->binary->pointer_size : 4;
		offset += -offset % width;
		uint64_t value = array_uint(array, row, offset, width);
		offset += width;
		if (offset > array->stride)
			cell_none(out);
		else if (**fields == 'i')
			raw_cell_int(out, (int32_t)value);
		else
			raw_cell_hex(out, value);
	}
}

static uint32_t count_array_chunks(const struct view *view, uint32_t name)
{
	return document_chunks(game_array(view->game, name)->count, RAW_ROWS_PER_CHUNK);
}

static void render_array(struct buffer *out, const struct view *view, uint32_t name, uint32_t chunk)
{
	const struct array *array = game_array(view->game, name);
	const char *const *fields = fields_of_array(view->game, name);
	const struct raw_derived_columns *derived =
		is_flat(view->game, name) ? NULL : raw_derived_columns_of_array(name);
	struct range rows = document_rows(array->count, RAW_ROWS_PER_CHUNK, chunk);

	if (!chunk) {
		write_names(out, fields);
		if (derived)
			cell_word(out, derived->header);
		cells_end_row(out);
	}
	for (uint32_t i = 0; i < rows.count; i++) {
		write_stored(out, view, array, rows.first + i, fields);
		if (derived)
			derived->write(out, view, rows.first + i);
		cells_end_row(out);
	}
}

/* One table joins the arrays of one kind from all modules. For each kind, this gives the first row
 * of each image and then the total. */
static void *count_module_rows(const void *owner)
{
	const struct game *game = owner;
	size_t images = metadata_count(game->metadata, SECTION_IMAGES);
	uint64_t *starts = memory_new(uint64_t, (images + 1) * MODULE_ARRAY_NAME_COUNT);
	/* Sound modules share no rows, so there are fewer than the inputs have bytes. */
	uint64_t limit = game->metadata->file.size;

	for (size_t i = 0; i < game->binary->segment_count; i++)
		limit += game->binary->segments[i].bytes.size;
	for (unsigned name = 0; starts && name < MODULE_ARRAY_NAME_COUNT; name++) {
		uint64_t *own = starts + name * (images + 1);
		for (uint32_t image = 0; image < images; image++)
			own[image + 1] =
				MINIMUM(own[image] + game_module_array(game, image, name)->count,
			                MINIMUM(limit, NONE - 1));
	}
	return starts;
}

static const uint64_t *module_starts(const struct view *view, uint32_t name, uint32_t *ret_rows)
{
	static struct lazy_kind kind = { .create = count_module_rows, .destroy = free };
	const uint64_t *all = game_index(view->game, &kind);
	size_t images = metadata_count(view->metadata, SECTION_IMAGES);
	const uint64_t *starts = all ? all + name * (images + 1) : NULL;

	*ret_rows = starts ? (uint32_t)starts[images] : 0;
	return starts;
}

static uint32_t count_module_chunks(const struct view *view, uint32_t name)
{
	uint32_t total;

	module_starts(view, name, &total);
	return document_chunks(total, RAW_ROWS_PER_CHUNK);
}

static void render_modules(struct buffer *out, const struct view *view, uint32_t name,
                           uint32_t chunk)
{
	const struct game *game = view->game;
	const char *const *fields = fields_of_module(game, name);
	unsigned word = game->binary->pointer_size;
	uint32_t total;
	const uint64_t *starts = module_starts(view, name, &total);
	struct range rows = document_rows(total, RAW_ROWS_PER_CHUNK, chunk);

	if (!chunk) {
		cell_word(out, "image");
		write_names(out, fields);
		if (has_indirect_rgctxs(game, name))
			cell_word(out, "index");
		cells_end_row(out);
	}
	for (uint64_t at = rows.first; at - rows.first < rows.count; at++) {
		uint32_t image = sort_lower_bound(
			starts + 1, metadata_count(view->metadata, SECTION_IMAGES), at + 1);
		const struct array *array = game_module_array(game, image, name);
		uint32_t row = (uint32_t)(at - starts[image]);
		cell_name(out, view, COL_IMAGE_NAME, image);
		write_stored(out, view, array, row, fields);
		if (has_indirect_rgctxs(game, name))
			raw_cell_int(out,
			             (int32_t)binary_uint(game->binary,
			                                  array_uint(array, row, word, word), 4));
		cells_end_row(out);
	}
}

/* These members of a module are no arrays: codeGenModules.tsv shows them. */
static bool is_single_pointer(enum module_array_name name)
{
	return name == MODULE_NAME || name == MODULE_DEBUGGER_METADATA ||
	       name == MODULE_INITIALIZER;
}

static bool find_in(const struct view *view, const struct structure_layout *layout,
                    uint32_t *position, struct document *ret)
{
	bool is_module = layout == &module_layout;
	struct document document = { .chunk_count =
		                             is_module ? count_module_chunks : count_array_chunks,
		                     .render = is_module ? render_modules : render_array };

	for (const struct member_layout *member = layout->members;
	     member < layout->members + layout->count; member++) {
		document.argument = member->array;
		if (structure_has(member, view->game->version) &&
		    !(is_module && is_single_pointer(member->array)) &&
		    raw_tables_offer(position, member->name, &document, ret))
			return true;
	}
	return false;
}

bool raw_arrays_find(const struct view *view, uint32_t *position, struct document *ret)
{
	return find_in(view, &code_registration_layout, position, ret) ||
	       find_in(view, &metadata_registration_layout, position, ret) ||
	       (view->game->registration.modules && find_in(view, &module_layout, position, ret));
}
