/* Every file seen while looking for the game. It lasts only until the game's files are chosen. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "input/container/archive.h"
#include "input/find/role.h"
#include "input/identify/sniff.h"

/* How a file came to be seen. A file of an earlier rank wins. */
enum rank {
	RANK_OPTION,    /* named by -o binary= or -o metadata= */
	RANK_ARGUMENT,  /* named on the command line */
	RANK_INSIDE,    /* in a folder or an archive that was named */
	RANK_COMPANION, /* near something that was named */
};

/* What an executable is to the game. */
enum binary_match {
	MATCH_UNRELATED,
	MATCH_LAUNCHER,
	MATCH_POSSIBLE,
	MATCH_GAME,
};

struct entry {
	const char *name; /* for people; for a file on disk, also its path */
	struct span path; /* for comparing: absolute, with archives as folders */
	enum role role;
	enum rank rank;
	struct entry *container; /* the archive around it, or NULL */
	size_t index;            /* its position in that archive */

	/* The rest is filled in as needed: see entry.h. */
	bool identified, located, judged, expanded;
	bool is_entered;          /* an archive that the user named a member of */
	const struct error *flaw; /* why it cannot be read */
	struct sniffed content;
	enum binary_match match;
	struct source source;
	struct blob unpacked;    /* for an archive that is not in place */
	struct archive *archive; /* for an archive that was expanded */
};

/* Zeroed is empty. */
struct catalog {
	struct arena arena;
	VECTOR(struct entry *) entries;
	struct map visited_folders;
	size_t seen_count;        /* files and folders */
	size_t archive_count;     /* expanded */
	size_t module_count;      /* files named as WebAssembly */
	size_t text_size;         /* of all names and paths */
	unsigned brotli_tries[2]; /* files tried as Brotli, indexed by whether they claim to be */
	uint64_t mapped_size;     /* of the files on disk that were opened */
	uint64_t spent_size;      /* unpacked so far, just to look inside */
};

void catalog_deinit(struct catalog *catalog);

/* Counts one file or folder against the limit. */
bool catalog_count(struct catalog *catalog, struct error *err);
/* The parts joined, with a NUL after them. `data` is NULL when memory runs out. */
struct span catalog_join(struct catalog *catalog, struct span first, const char *separator,
                         struct span second);
/* `name` and `path` come from catalog_join(). NULL, with the error set, when memory runs out. */
struct entry *catalog_add(struct catalog *catalog, struct span name, struct span path,
                          enum rank rank, struct error *err);

#define CATALOG_EACH(entry, catalog)                                                        \
	for (size_t entry##_at = 0; entry##_at < (catalog)->entries.count &&                \
	                            ((entry) = (catalog)->entries.items[entry##_at], true); \
	     entry##_at++)
