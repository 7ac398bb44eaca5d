/* Assembles the linear memory. Optimisers cut every run of zeros out of the data, even
 * in tables. */
#include "base/sort.h"
#include "binary/segments.h"
#include "binary/wasm/module.h"

enum {
	DATA_PASSIVE = 1,
	DATA_NAMES_MEMORY = 2,
	OP_BULK = 0xfc,
	BULK_MEMORY_INIT = 8,
	/* Stored zeros after the last segment, which may end inside a structure. */
	TAIL_SIZE = 4096,
};

static bool read_pieces(struct wasm_module *module, struct error *err)
{
	struct reader reader = reader_at(module->sections[WASM_DATA], 0);

	for (uint32_t left = reader.span.size ? wasm_read_count(&reader) : 0; left; left--) {
		uint64_t flags = reader_uleb(&reader);
		uint64_t memory = flags == DATA_NAMES_MEMORY ? reader_uleb(&reader) : 0;
		struct wasm_piece piece = { .is_placed = flags != DATA_PASSIVE && memory == 0 };
		bool is_global;

		if (flags != DATA_PASSIVE)
			piece.va = wasm_read_place(module, &reader, &is_global);
		struct span bytes = wasm_read_bytes(&reader);
		if (reader.failed || flags > DATA_NAMES_MEMORY)
			return wasm_damaged(err, "data");
		piece.size = bytes.size;
		piece.offset = bytes.data - module->file.data;
		if (!vector_push(&module->pieces, piece))
			return error_no_memory(err);
	}
	return !reader.failed || wasm_damaged(err, "data");
}

static uint32_t read_constant(struct reader *reader)
{
	if (reader_u8(reader) != WASM_OP_I32_CONST)
		reader->failed = true;
	return (uint32_t)reader_sleb(reader);
}

/* Matches `address, 0, size, memory.init`. For thread-local data, a global keeps the address. */
static void try_placing(struct wasm_module *module, struct reader reader)
{
	uint32_t va = read_constant(&reader);

	if (span_uint(reader.span, reader.pos, 1) == WASM_OP_GLOBAL_SET) {
		reader_skip(&reader, 1);
		reader_uleb(&reader);
	}
	uint32_t skipped = read_constant(&reader);
	uint32_t size = read_constant(&reader);
	if (skipped || reader_u8(&reader) != OP_BULK || reader_uleb(&reader) != BULK_MEMORY_INIT)
		return;
	uint64_t number = reader_uleb(&reader);
	if (reader.failed || number >= module->pieces.count)
		return;
	struct wasm_piece *piece = &module->pieces.items[number];
	if (!piece->is_placed && size <= piece->size)
		*piece = (struct wasm_piece){ va, size, piece->offset, true };
}

/* Threaded builds have segments without an address, which the start function copies into place. */
static void place_passive_pieces(const struct binary *binary)
{
	struct wasm_module *module = binary->details->state;
	struct reader start = reader_at(module->sections[WASM_START], 0);
	uint64_t function = reader_uleb(&start);
	struct wasm_body body;

	if (start.failed || function > UINT32_MAX || !wasm_function_body(binary, function, &body))
		return;
	for (size_t at = 0; at < body.bytes.size; at++)
		if (body.bytes.data[at] == WASM_OP_I32_CONST)
			try_placing(module, reader_at(body.bytes, at));
}

/* False when memory runs out. */
static bool order_pieces(struct wasm_module *module, uint64_t *ret_end)
{
	bool is_ordered = true;

	*ret_end = 0;
	for (size_t i = 0; i < module->pieces.count; i++) {
		const struct wasm_piece *piece = &module->pieces.items[i];
		if (!piece->is_placed || !piece->size)
			continue;
		if (!vector_push(&module->pieces_by_va, (uint64_t)piece->va << 32 | i))
			return false;
		is_ordered &= piece->va >= *ret_end;
		*ret_end = MAXIMUM(*ret_end, (uint64_t)piece->va + piece->size);
	}
	return is_ordered ||
	       sort_numbers(module->pieces_by_va.items, module->pieces_by_va.count, 32);
}

bool wasm_memory_assemble(struct binary *binary, struct error *err)
{
	struct wasm_module *module = binary->details->state;
	uint64_t end;

	if (!read_pieces(module, err))
		return false;
	place_passive_pieces(binary);
	if (!order_pieces(module, &end))
		return error_no_memory(err);
	if (end > module->sections[WASM_DATA].size + LIMIT_WASM_GAP_SIZE)
		return error_set(err, ERROR_LIMIT,
		                 "the gaps between its data segments pass the limit of %d MiB",
		                 (int)(LIMIT_WASM_GAP_SIZE >> 20));

	size_t stored_size = end + TAIL_SIZE;
	uint8_t *memory = binary_allocate(binary, stored_size);
	if (!memory)
		return error_no_memory(err);
	for (size_t i = 0; i < module->pieces.count; i++) {
		const struct wasm_piece *piece = &module->pieces.items[i];
		if (piece->is_placed && piece->size)
			memcpy(memory + piece->va, module->file.data + piece->offset, piece->size);
	}
	/* Nothing says where the zeroed static data ends, but it fits in the initial memory. */
	struct segment segment = {
		.size = MAXIMUM(module->memory_size, stored_size),
		.bytes = { memory, stored_size },
		.file_offset = BINARY_NO_OFFSET,
		.writable = true,
	};
	return segments_add(binary, segment, err);
}

bool wasm_memory_offset_of(const struct wasm_module *module, uint64_t va, uint64_t *ret)
{
	const uint64_t *order = module->pieces_by_va.items;
	size_t above = sort_lower_bound(order, module->pieces_by_va.count, va << 32 | UINT32_MAX);

	if (va > UINT32_MAX || !above)
		return false;
	const struct wasm_piece *piece = &module->pieces.items[(uint32_t)order[above - 1]];
	*ret = piece->offset + (va - piece->va);
	return va - piece->va < piece->size;
}

bool wasm_memory_va_of(const struct wasm_module *module, uint64_t offset, uint64_t *ret)
{
	const struct wasm_piece *piece = module->pieces.items;

	if (!module->pieces.count)
		return false;
	for (size_t count = module->pieces.count; count > 1; count -= count / 2)
		if (piece[count / 2].offset <= offset)
			piece += count / 2;
	*ret = piece->va + (offset - piece->offset);
	return piece->is_placed && offset - piece->offset < piece->size;
}
