/* Methods that cross between managed and native code: P/Invokes, internal calls and callbacks. */
#pragma once

#include "text/index/index.h"

extern const struct index_table pinvokes_table;
extern const struct index_table callbacks_table;
extern const struct index_table icalls_table;

/* `import`, `icall` and `callback` */
spell_notes interop_write_lines(struct buffer *out, const struct view *view, uint32_t method);
