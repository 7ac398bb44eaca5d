/* The tables of index/ that say where a game's code comes from and what makes it big. */
#include "code/functions/code_sizes.h"
#include "game/project/origin.h"
#include "game/types/definition.h"
#include "text/index/index.h"
#include "text/lines.h"
#include "text/paths/names.h"

static void cell_number(struct buffer *out, uint64_t number)
{
	buffer_uint(out, number);
	buffer_char(out, '\t');
}

static bool shows_sizes(const struct view *view)
{
	return view->game->binary && !view->stable;
}

static uint32_t count_images(const struct view *view)
{
	return metadata_count(view->metadata, SECTION_IMAGES);
}

static void write_image(struct buffer *out, const struct view *view, uint32_t image)
{
	uint32_t types = member_count(view->metadata, MEMBER_TYPE, image);
	uint32_t methods = 0;

	for (uint32_t i = 0; i < types; i++)
		methods += member_count(view->metadata, MEMBER_METHOD,
		                        member_at(view->metadata, MEMBER_TYPE, image, i));
	cell_name(out, view, COL_IMAGE_NAME, image);
	cell_word(out, origin_name(origin_of_image(view->game, image)));
	cell_uint(out, view->stable ? NONE : types);
	cell_uint(out, view->stable ? NONE : methods);
	if (shows_sizes(view))
		cell_number(out, code_sizes_of_image(view->game, image));
	else
		cell_none(out);
	buffer_text(out, "images/");
	buffer_span(out, names_image(view, image));
	line_end(out);
}

const struct index_table images_table = {
	"images.tsv", "image\torigin\ttypes\tmethods\tcodesize\tpath", count_images, write_image,
	1024,
};

/* The types, and then the code that none of them owns. */
static uint32_t count_owners(const struct view *view)
{
	return shows_sizes(view) ? metadata_count(view->metadata, SECTION_TYPES) + 1 : 0;
}

static void write_owner(struct buffer *out, const struct view *view, uint32_t row)
{
	struct code_size size = code_sizes_of_type(view->game, row);
	uint32_t image = member_image(view->metadata, MEMBER_TYPE, row);
	struct nesting nesting;

	if (row == metadata_count(view->metadata, SECTION_TYPES)) {
		buffer_text(out, "-\t-\t-\t");
		cell_number(out, code_sizes_unowned(view->game));
		buffer_text(out, "0\t-\n");
	} else if (image != NONE) {
		definition_nesting(view->game, row, &nesting);
		cell_name(out, view, COL_IMAGE_NAME, image);
		cell_name(out, view, COL_TYPE_NAMESPACE, nesting.chain[0]);
		cell_member(out, view, MEMBER_TYPE, row, NULL);
		cell_number(out, size.own);
		cell_number(out, size.generic);
		cell_path(out, view, MEMBER_TYPE, row);
		cells_end_row(out);
	}
}

const struct index_table sizes_table = {
	"sizes.tsv", "image\tnamespace\ttype\town\tgeneric\tpath", count_owners, write_owner, 1024,
};
