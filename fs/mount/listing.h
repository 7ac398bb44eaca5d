/* One reply to a directory listing. */
#pragma once

#include "mount/server.h"

struct listing_entry {
	const char *name;
	struct stat stat; /* an outline, unless it is measured */
	bool measured;
	struct tree_node node; /* if it is measured */
	uint64_t next;         /* the offset of the entry after it */
};

struct listing {
	struct tree_node directory;
	uint64_t offset;
	uint32_t thread;
	bool takes_attributes;
	/* False when the reply has no room for the entry. */
	bool (*add)(void *reply, const struct listing_entry *entry);
	void (*clear)(void *reply);
	void *reply;
};

/* 0 or an errno. On the way it pushes the files of the same thread's last reply. */
int listing_fill(struct server *server, const struct listing *listing);
