/*
 * Every gap is written out as padding, so a compiler has nothing to decide. Packing only keeps it
 * from adding more, and no structure is aligned more strictly than the runtime aligns it.
 */
#include "export/types/block.h"

#include "game/types/definition.h"

enum {
	WIDEST_ALIGNMENT = 8,
	LARGEST_BLOCK = 1 << 28,
};

struct member {
	const struct placed_field *placed;
	uint32_t offset;
	uint32_t end;
};

struct block {
	struct header_writer *writer;
	const struct layout *layout;
	VECTOR(struct member) members; /* by offset */
	uint32_t start;                /* after an object's header */
	uint32_t size;
	uint32_t repeats; /* of an inline array's field; else 0 */
	uint32_t pads;
	bool has_size;
	bool has_omissions;
	bool is_computed;
};

static void indent(struct buffer *out, unsigned depth)
{
	while (depth--)
		buffer_char(out, '\t');
}

static void write_length(struct buffer *out, uint64_t length)
{
	buffer_char(out, '[');
	buffer_uint(out, length);
	buffer_char(out, ']');
}

static void write_padding(struct block *block, uint32_t from, uint32_t to, unsigned depth)
{
	struct buffer *out = block->writer->out;

	if (from >= to)
		return;
	indent(out, depth);
	buffer_text(out, "unsigned char " C_NAMES_PADDING);
	buffer_uint(out, block->pads++);
	write_length(out, to - from);
	buffer_text(out, ";\n");
}

static void write_member(struct block *block, size_t position, unsigned depth)
{
	const struct member *member = &block->members.items[position];
	const struct placed_field *placed = member->placed;
	struct buffer *out = block->writer->out;

	indent(out, depth);
	bool is_typed =
		writer_type(block->writer, placed->field.type,
	                    ancestor_context(&block->layout->ancestry.items[placed->level]));
	writer_field_name(block->writer, placed->row, (uint32_t)position);
	if (!is_typed || block->repeats)
		write_length(out, is_typed ? block->repeats : member->end - member->offset);
	buffer_text(out, "; /* ");
	buffer_hex(out, member->offset);
	buffer_text(out, " */\n");
}

/* The members from `first` on that overlap one another: returns the next, and where they end. */
static size_t find_overlap(const struct block *block, size_t first, uint32_t *ret_end)
{
	const struct member *members = block->members.items;
	size_t next = first + 1;

	for (*ret_end = members[first].end;
	     next < block->members.count && members[next].offset < *ret_end; next++)
		*ret_end = MAXIMUM(*ret_end, members[next].end);
	return next;
}

/* Each arm is a run of members that follow one another. */
static void write_union(struct block *block, size_t first, size_t stop)
{
	const struct member *members = block->members.items;
	struct buffer *out = block->writer->out;

	buffer_text(out, "\tunion {\n");
	for (size_t at = first; at < stop;) {
		uint32_t end = members[first].offset;

		if (members[at].offset == end &&
		    (at + 1 == stop || members[at + 1].offset < members[at].end)) {
			write_member(block, at++, 2);
			continue;
		}
		buffer_text(out, "\t\tstruct {\n");
		for (; at < stop && members[at].offset >= end; end = members[at++].end) {
			write_padding(block, end, members[at].offset, 3);
			write_member(block, at, 3);
		}
		buffer_text(out, "\t\t};\n");
	}
	buffer_text(out, "\t};\n");
}

static void write_members(struct block *block)
{
	uint32_t end = block->start;

	for (size_t at = 0; at < block->members.count;) {
		write_padding(block, end, block->members.items[at].offset, 1);
		size_t stop = find_overlap(block, at, &end);
		if (stop == at + 1)
			write_member(block, at, 1);
		else
			write_union(block, at, stop);
		at = stop;
	}
	write_padding(block, end, block->size, 1);
}

/* The packing that lets something of this alignment start or end at `offset`. */
static uint32_t packing_for(uint32_t packing, uint32_t alignment, uint32_t offset)
{
	return offset % alignment ? MINIMUM(packing, offset & -offset) : packing;
}

/* At most `packing`; 0 if none is needed. */
static uint32_t choose_packing(const struct block *block, uint32_t packing)
{
	const struct member *members = block->members.items;
	uint32_t widest = MAXIMUM(block->start / 2, 1);

	for (size_t first = 0, stop; first < block->members.count; first = stop) {
		uint32_t end;
		stop = find_overlap(block, first, &end);
		for (size_t at = first; at < stop; at++) {
			uint32_t alignment = members[at].placed->extent.alignment;
			alignment = alignment ? alignment : WIDEST_ALIGNMENT;
			widest = MAXIMUM(widest, alignment);
			packing = packing_for(packing, alignment,
			                      members[at].offset | members[first].offset | end);
		}
	}
	if (block->has_size)
		packing = packing_for(packing, widest, block->size);
	return packing < widest ? packing : 0;
}

static int compare_members(const void *a, const void *b)
{
	const struct member *left = a;
	const struct member *right = b;

	if (left->offset == right->offset)
		return (left->placed > right->placed) - (left->placed < right->placed);
	return left->offset < right->offset ? -1 : 1;
}

/* A field that does not fit the stored size is damaged, and must not move what follows. */
static void collect_members(struct block *block, enum storage storage)
{
	uint64_t limit = block->has_size ? block->size : LARGEST_BLOCK;

	for (size_t i = 0; i < block->layout->fields.count; i++) {
		const struct placed_field *placed = &block->layout->fields.items[i];
		uint32_t offset = placed->field.offset;
		uint64_t end = offset + (uint64_t)placed->extent.size * MAXIMUM(block->repeats, 1);

		if (placed->field.storage != storage)
			continue;
		if (!placed->extent.size || offset < block->start || end > limit) {
			block->has_omissions = true;
			continue;
		}
		block->is_computed |= placed->computed;
		block->size = MAXIMUM(block->size, (uint32_t)end);
		(void)vector_push(&block->members,
		                  (struct member){ placed, offset, (uint32_t)end });
	}
	if (block->members.count > 1)
		qsort(block->members.items, block->members.count, sizeof(struct member),
		      compare_members);
}

static void write_heading(const struct block *block, const struct record *record,
                          enum storage storage)
{
	struct buffer *out = block->writer->out;

	writer_begin_title(block->writer, record);
	if (storage != STORAGE_INSTANCE)
		buffer_text(out, storage == STORAGE_STATIC ? ", statics" : ", thread statics");
	if (block->has_size) {
		buffer_text(out, ": ");
		buffer_uint(out, block->size);
		buffer_text(out, block->size == 1 ? " byte" : " bytes");
	}
	if (block->is_computed)
		buffer_text(out, "; offsets computed");
	if (block->has_omissions || block->layout->damaged)
		buffer_text(out, "; fields without a known place are left out");
	buffer_text(out, " */\n");
}

static uint32_t known_size(const struct game *game, const struct layout *layout,
                           enum storage storage)
{
	struct type_sizes sizes = { 0 };

	if (storage == STORAGE_INSTANCE)
		return layout->size;
	definition_sizes(game, layout->ancestry.items[0].definition, &sizes);
	return storage == STORAGE_STATIC ? sizes.statics : sizes.thread_statics;
}

void block_write(struct header_writer *writer, const struct record *record,
                 const struct layout *layout, enum storage storage)
{
	const struct game *game = writer->view->game;
	struct buffer *out = writer->out;
	uint32_t size = known_size(game, layout, storage);
	uint32_t alignment = 0;
	struct block block = { .writer = writer, .layout = layout };

	if (storage == STORAGE_INSTANCE && record->kind == RECORD_STRUCT) {
		alignment = type_size_of(game, record->type, record->context).alignment;
		block.repeats =
			definition_inline_length(game, layout->ancestry.items[0].definition);
	} else if (storage == STORAGE_INSTANCE) {
		block.start = 2 * game->binary->pointer_size;
	}
	block.size = MAXIMUM(block.start, 1); /* C has no empty structure */
	block.has_size = size >= block.size && size <= LARGEST_BLOCK;
	block.size = block.has_size ? size : block.size;
	collect_members(&block, storage);
	uint32_t packing = choose_packing(&block, alignment ? alignment : WIDEST_ALIGNMENT);

	write_heading(&block, record, storage);
	if (packing) {
		buffer_text(out, "#pragma pack(push, ");
		buffer_uint(out, packing);
		buffer_text(out, ")\n");
	}
	writer_begin_struct(
		writer, storage == STORAGE_INSTANCE ? record->name : record->more_names[storage],
		block.start);
	write_members(&block);
	buffer_text(out, packing ? "};\n#pragma pack(pop)\n" : "};\n");
	vector_deinit(&block.members);
}
