#include "tree/branch.h"

#include "text/data_files.h"

/* In the order of the listing. */
static const struct branch branches[] = {
	{ .name = "", .shape = shape_root, .walked = true, .stable = true },
	{ .name = "images", .shape = shape_images, .walked = true, .stable = true },
	{ .name = "literals",
	  .shape = shape_literals,
	  .walked = true,
	  .stable = true,
	  .flat = true },
	{ .name = "index", .shape = shape_documents, .stable = true, .documents = index_document },
	{ .name = "layout",
	  .shape = shape_members,
	  .stable = true,
	  .kind = MEMBER_TYPE,
	  .suffix = "",
	  .render = layout_file_render },
	{ .name = "resources", .shape = shape_resources },
	{ .name = "data",
	  .shape = shape_members,
	  .kind = MEMBER_FIELD,
	  .suffix = DATA_FILES_SUFFIX,
	  .filter = data_files_has,
	  .bytes = data_files_bytes },
};

uint32_t branch_count(void)
{
	return ARRAY_SIZE(branches);
}

const struct branch *branch_at(uint32_t number)
{
	return &branches[number];
}

uint32_t branch_number(const struct branch *branch)
{
	return (uint32_t)(branch - branches);
}
