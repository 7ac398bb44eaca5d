/* --symbolicate: copies a log from standard input to standard output, and names its frames. */
#pragma once

#include "text/view.h"

bool symbolicate_log(const struct view *view, bool force, bool quiet, struct error *err);
