#include "mount/inodes.h"

#include "tree/branch.h"

enum {
	LOW_BITS = 40,
	KIND_LIMIT = 64 * NODE_LEVEL_LIMIT, /* room for 64 branches */
};

static const uint64_t low_mask = ((uint64_t)1 << LOW_BITS) - 1;

uint64_t inodes_number(struct inodes *inodes, struct tree_node node)
{
	uint64_t kind = branch_number(node.branch) * NODE_LEVEL_LIMIT + node.level;
	uint64_t low = node.key & low_mask;
	uint64_t prefix = (node.key & ~low_mask) | kind;

	if (prefix == kind)
		return (kind << LOW_BITS | low) + 1;
	for (uint64_t place = 0; place < INODES_PREFIX_LIMIT; place++) {
		uint64_t held = 0;
		if (atomic_compare_exchange_strong(&inodes->wide_prefixes[place], &held, prefix) ||
		    held == prefix)
			return ((KIND_LIMIT + place) << LOW_BITS | low) + 1;
	}
	return 0;
}

struct tree_node inodes_node(const struct inodes *inodes, uint64_t number)
{
	uint64_t prefix = (number - 1) >> LOW_BITS;

	if (prefix >= KIND_LIMIT)
		prefix = inodes->wide_prefixes[prefix - KIND_LIMIT];
	uint64_t kind = prefix & low_mask;
	return (struct tree_node){ branch_at(kind / NODE_LEVEL_LIMIT), kind % NODE_LEVEL_LIMIT,
		                   (prefix & ~low_mask) | ((number - 1) & low_mask) };
}
