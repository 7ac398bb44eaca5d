/* Paths with '/' between their parts, compared without regard to ASCII case. */
#pragma once

#include "base/span.h"

struct span path_base(struct span path);
/* Without the last '/'; empty at the top. */
struct span path_parent(struct span path);
/* The last part up to its first dot. */
struct span path_stem(struct span path);
/* How many folders, from the top, hold both paths. */
size_t path_shared_depth(struct span a, struct span b);

/* Whether `path` lies somewhere below `folder`. Case counts. */
bool path_is_below(struct span path, struct span folder);

/* Each pattern may hold one '*', which stands for any text. */
#define PATTERNS(...) ((const char *const[]){ __VA_ARGS__, NULL })
bool path_matches_any(struct span text, const char *const *patterns);
#define path_matches(text, ...) path_matches_any(text, PATTERNS(__VA_ARGS__))
