/* The files of xrefs/: who refers to a file of images/ or literals/. */
#pragma once

#include "text/files.h"

file_renderer xref_files_render_assembly; /* the row of an image */
file_renderer xref_files_render_type;
file_renderer xref_files_render_field;
file_renderer xref_files_render_property;
file_renderer xref_files_render_event;
file_renderer xref_files_render_method;
file_renderer xref_files_render_literal;
