#include "input/container/webpack.h"

#include "base/limits.h"
#include "base/reader.h"
#include "input/path.h"

enum {
	SIGNATURE_LIMIT = 32,
	RELEASE_HEAD_SIZE = 128,
	/* A tail this short is unpacked too: that is cheap, and checks the whole file. */
	CHECKED_TAIL_SIZE = 1 << 20,
};

static bool fail_cut_short(struct error *err)
{
	return error_set(err, ERROR_DAMAGED,
	                 "the data pack is cut short, as by an unfinished download");
}

/* Unity's signature and Tuanjie's differ in length. Each ends with a NUL. */
static bool skip_signature(struct stream *stream, struct error *err)
{
	uint8_t byte = 1;

	for (size_t i = 0; byte && i < SIGNATURE_LIMIT; i++)
		if (!stream_read(stream, &byte, 1, err))
			return false;
	return true;
}

static bool read_directory(struct stream *stream, struct blob *ret, struct error *err)
{
	uint8_t field[4];

	if (!skip_signature(stream, err))
		return false;
	uint64_t start = stream->produced + sizeof(field);

	if (!stream_read(stream, field, sizeof(field), err))
		return false;
	if (stream->produced < start)
		return fail_cut_short(err);
	uint64_t end = span_uint((struct span){ field, sizeof(field) }, 0, 4);
	if (end < start || end > LIMIT_PACK_DIRECTORY_SIZE)
		return error_set(err, ERROR_DAMAGED,
		                 "the data pack's directory has an impossible size");
	return stream_append(stream, end - start, ret, err) &&
	       (stream->produced == end || fail_cut_short(err));
}

static int compare_offsets(const void *a, const void *b)
{
	const struct webpack_member *first = a, *second = b;

	return (first->offset > second->offset) - (first->offset < second->offset);
}

static bool list_members(struct webpack *pack, uint64_t *ret_pack_size, struct error *err)
{
	struct reader reader = reader_at(pack->directory.bytes, 0);

	while (reader_left(&reader)) {
		struct webpack_member member = { .offset = reader_u32(&reader) };

		member.size = reader_u32(&reader);
		member.name = reader_bytes(&reader, reader_u32(&reader));
		if (reader.failed)
			return error_set(err, ERROR_DAMAGED,
			                 "the data pack's directory is damaged");
		*ret_pack_size = MAXIMUM(*ret_pack_size, (uint64_t)member.offset + member.size);
		member.role = role_of_file(path_base(member.name));
		if (member.role == ROLE_RELEASE)
			member.size = MINIMUM(member.size, RELEASE_HEAD_SIZE);
		else if (member.role != ROLE_METADATA && member.role != ROLE_RESOURCES)
			continue;
		if (pack->members.count == LIMIT_EXTRA_COUNT)
			return error_set(err, ERROR_LIMIT, "past the limit of %d resource packs",
			                 LIMIT_EXTRA_COUNT);
		if (!vector_push(&pack->members, member))
			return error_no_memory(err);
	}
	if (pack->members.count)
		qsort(pack->members.items, pack->members.count, sizeof(pack->members.items[0]),
		      compare_offsets);
	return true;
}

static bool unpack_member(struct stream *stream, struct webpack_member *member, struct error *err)
{
	if (!member->size)
		return true;
	if (member->offset < stream->produced)
		return error_set(err, ERROR_DAMAGED, "the data pack's members overlap");
	return stream_skip_to(stream, member->offset, err) &&
	       stream_append(stream, member->size, &member->content, err) &&
	       (member->content.bytes.size == member->size || fail_cut_short(err));
}

static bool unpack_members(struct webpack *pack, struct stream *stream, uint64_t pack_size,
                           struct error *err)
{
	for (size_t i = 0; i < pack->members.count; i++)
		if (!unpack_member(stream, &pack->members.items[i], err))
			return false;
	if (pack_size > stream->produced + CHECKED_TAIL_SIZE &&
	    !span_ends_in_zero_page(stream->input))
		return true;
	return stream_skip_to(stream, pack_size + 1, err) &&
	       (stream->produced >= pack_size || fail_cut_short(err));
}

static bool borrow_members(struct webpack *pack, struct span whole, uint64_t pack_size,
                           struct error *err)
{
	for (size_t i = 0; i < pack->members.count; i++) {
		struct webpack_member *member = &pack->members.items[i];

		member->content.bytes = span_first(span_from(whole, member->offset), member->size);
	}
	return pack_size <= whole.size || fail_cut_short(err);
}

static bool note_members(struct webpack *pack, struct error *err)
{
	for (size_t i = 0; i < pack->members.count; i++) {
		const struct webpack_member *member = &pack->members.items[i];

		if (member->role == ROLE_METADATA && !pack->metadata)
			pack->metadata = member;
		if (member->role == ROLE_RELEASE && !pack->release[0])
			sniff_release(member->content.bytes, pack->release);
	}
	return pack->metadata ||
	       error_set(err, ERROR_NO_GAME, "the data pack holds no global-metadata.dat");
}

bool webpack_load(const struct source *source, struct webpack *ret, struct error *err)
{
	struct blob backing = { 0 };
	struct stream stream;
	uint64_t size = 0;
	bool ok = source_stream(source, &stream, &backing, err) &&
	          read_directory(&stream, &ret->directory, err) && list_members(ret, &size, err) &&
	          (source_is_in_place(source) ? borrow_members(ret, source->packed, size, err)
	                                      : unpack_members(ret, &stream, size, err));

	stream_deinit(&stream);
	blob_deinit(&backing);
	return ok && note_members(ret, err);
}

void webpack_deinit(struct webpack *pack)
{
	for (size_t i = 0; i < pack->members.count; i++)
		blob_deinit(&pack->members.items[i].content);
	vector_deinit(&pack->members);
	blob_deinit(&pack->directory);
	pack->metadata = NULL;
}
