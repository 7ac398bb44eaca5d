/* One C structure: a type's fields of one storage, each at its offset. */
#pragma once

#include "export/types/writer.h"

void block_write(struct header_writer *writer, const struct record *record,
                 const struct layout *layout, enum storage storage);
