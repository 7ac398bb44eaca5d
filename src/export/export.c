#include "export/export.h"

/* In the order of the listing. */
static const struct document *const documents[] = {
	&dump_cs_document,     &script_json_document,    &string_literal_document,
	&header_document,      &types_header_document,   &symbols_text_document,
	&symbols_elf_document, &symbols_radare_document, &sbom_document,
};

bool export_document(const struct view *view, uint32_t position, struct document *ret)
{
	(void)view;
	if (position >= ARRAY_SIZE(documents))
		return false;
	*ret = *documents[position];
	return true;
}
