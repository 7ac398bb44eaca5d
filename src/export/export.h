/* src/export/ writes the files of export/, in other tools' formats: dumper/ writes Il2CppDumper's,
 * symbols/ the symbol files, types/ types.h and sbom.c the bill of materials. Each is a document
 * that is rendered in chunks. To add one, define it and list it in export.c. dll/ writes the view
 * of that name. */
#pragma once

#include "text/document.h"

/* As Il2CppDumper writes them */
extern const struct document dump_cs_document;
extern const struct document script_json_document;
extern const struct document string_literal_document;
extern const struct document header_document;

extern const struct document types_header_document;
extern const struct document symbols_text_document;
extern const struct document symbols_elf_document;
extern const struct document symbols_radare_document;
extern const struct document sbom_document;

bool export_document(const struct view *view, uint32_t position, struct document *ret);
