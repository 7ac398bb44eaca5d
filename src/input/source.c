#include "input/source.h"

#include "config.h"
#include "input/codec/decoder.h"

static bool member_is_intact(const struct source *source, struct span bytes)
{
#ifdef HAVE_INFLATE
	if (source->method != CODEC_NONE && decoder_crc32(bytes) != source->crc)
		return false;
#endif
	return bytes.size == source->size;
}

static bool unpack_member(const struct source *source, struct blob *ret, struct error *err)
{
	struct stream stream = stream_of(source->method, source->packed);
	bool ok = codec_allow_size(source->packed.size, source->size, err) &&
	          blob_reserve(ret, source->size, err) &&
	          stream_append(&stream, source->size, ret, err);

	stream_deinit(&stream);
	if (ok && !member_is_intact(source, ret->bytes))
		return error_set(err, ERROR_DAMAGED,
		                 "damaged: the archive's checksum does not match");
	return ok;
}

bool source_stream(const struct source *source, struct stream *ret, struct blob *ret_backing,
                   struct error *err)
{
	*ret = stream_of(source->method == CODEC_NONE ? source->wrapper : source->method,
	                 source->packed);
	if (source->method == CODEC_NONE || source->wrapper == CODEC_NONE)
		return true;
	if (!unpack_member(source, ret_backing, err))
		return false;
	*ret = stream_of(source->wrapper, ret_backing->bytes);
	return true;
}

bool source_load(const struct source *source, struct blob *ret, struct error *err)
{
	if (source_is_in_place(source)) {
		ret->bytes = source->packed;
		return codec_allow_size(source->size, source->size, err);
	}
	if (source->wrapper == CODEC_NONE)
		return unpack_member(source, ret, err);

	struct blob backing = { 0 };
	struct stream stream;
	bool ok = source_stream(source, &stream, &backing, err) &&
	          stream_append(&stream, UINT64_MAX, ret, err);

	stream_deinit(&stream);
	blob_deinit(&backing);
	return ok;
}
