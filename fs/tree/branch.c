#include "tree/branch.h"

#include "export/dll/dll.h"
#include "export/export.h"
#include "text/asm/address.h"
#include "text/asm/code_file.h"
#include "text/body/body.h"
#include "text/members/data_files.h"
#include "text/raw/tables.h"

static const struct finder address_finders[] = {
	{ "va", address_find_va, address_write_hex, address_render_va },
	{ "rva", address_find_rva, address_write_hex, address_render_rva },
	{ "offset", address_find_offset, address_write_hex, address_render_offset },
	{ "function", address_find_function, address_write_decimal, address_render_function },
	{ 0 },
};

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
	{ .name = "source",
	  .shape = shape_members,
	  .stable = true,
	  .kind = MEMBER_TYPE,
	  .suffix = ".cs",
	  .render = source_file_render },
	{ .name = "layout",
	  .shape = shape_members,
	  .stable = true,
	  .kind = MEMBER_TYPE,
	  .suffix = "",
	  .render = layout_file_render },
	{ .name = "code",
	  .shape = shape_members,
	  .unsupported_reason = code_file_unsupported_reason,
	  .kind = MEMBER_METHOD,
	  .suffix = ".asm",
	  .filter = code_file_exists,
	  .render = code_file_render,
	  .companion_suffix = ".cs",
	  .companion_render = body_file_render },
	{ .name = "address",
	  .shape = shape_finders,
	  .transient = true,
	  .finders = address_finders },
	{ .name = "export",
	  .shape = shape_documents,
	  .read_once = true,
	  .documents = export_document },
	{ .name = "resources", .shape = shape_resources },
	{ .name = "data",
	  .shape = shape_members,
	  .kind = MEMBER_FIELD,
	  .suffix = DATA_FILES_SUFFIX,
	  .filter = data_files_has,
	  .bytes = data_files_bytes },
	{ .name = "tables", .shape = shape_documents, .documents = raw_tables_document },
	{ .name = "xrefs", .shape = shape_xrefs, .is_derived = true },
	{ .name = "lines", .shape = shape_lines, .read_after_stat = true, .is_derived = true },
	{ .name = "dll",
	  .shape = shape_assemblies,
	  .read_after_stat = true,
	  .unsupported_reason = dll_unsupported_reason },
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
