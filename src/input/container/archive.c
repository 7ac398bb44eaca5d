#include "input/container/archive.h"

#include "base/limits.h"
#include "base/memory.h"

#include <errno.h>
#include <zip.h>

struct archive {
	zip_t *zip;
	struct span bytes;
	uint64_t position;
	uint64_t last_read;    /* where the library's latest read began */
	uint64_t located_size; /* of the members asked for so far */
	zip_error_t error;
};

static zip_int64_t serve_read(struct archive *archive, void *out, uint64_t size)
{
	struct span part = span_first(span_from(archive->bytes, archive->position), size);

	if (part.size)
		memcpy(out, part.data, part.size);
	archive->last_read = archive->position;
	archive->position += part.size;
	return (zip_int64_t)part.size;
}

static zip_int64_t serve_seek(struct archive *archive, void *arguments, uint64_t size)
{
	zip_int64_t position = zip_source_seek_compute_offset(
		archive->position, archive->bytes.size, arguments, size, &archive->error);

	if (position < 0)
		return -1;
	archive->position = (uint64_t)position;
	return 0;
}

/* libzip does not tell where a member's data lies. So it reads the archive through this callback,
 * which records the offset of each read. */
static zip_int64_t serve(void *opaque, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
	struct archive *archive = opaque;
	zip_stat_t *status = data;

	switch (command) {
	case ZIP_SOURCE_SUPPORTS:
		return ZIP_SOURCE_SUPPORTS_SEEKABLE;
	case ZIP_SOURCE_READ:
		return serve_read(archive, data, size);
	case ZIP_SOURCE_SEEK:
		return serve_seek(archive, data, size);
	case ZIP_SOURCE_TELL:
		return (zip_int64_t)archive->position;
	case ZIP_SOURCE_STAT:
		status->size = archive->bytes.size;
		status->valid |= ZIP_STAT_SIZE;
		return sizeof(*status);
	case ZIP_SOURCE_ERROR:
		return zip_error_to_data(&archive->error, data, size);
	default: /* open, close and free */
		return 0;
	}
}

/* The member count that a ZIP64 archive claims, or 0 for an ordinary archive, which has at most
 * 65,535. It is checked first because libzip would read every entry. */
static uint64_t claimed_count(struct span bytes)
{
	struct span tail = span_from(bytes, bytes.size - MINIMUM(bytes.size, UINT16_MAX + 42));
	size_t locator = span_find(tail, span_of("PK\6\7"));

	if (locator == SIZE_MAX)
		return 0;
	struct span record = span_from(bytes, span_uint(tail, locator + 8, 8));
	return span_starts_with(record, "PK\6\6") ? span_uint(record, 32, 8) : 0;
}

/* The library reports some failed allocations as damage, so clear errno before calling it. */
static bool fail_as_library_did(zip_error_t *cause, struct error *err)
{
	if (zip_error_code_zip(cause) == ZIP_ER_MEMORY || errno == ENOMEM)
		return error_no_memory(err);
	if (zip_error_code_zip(cause) == ZIP_ER_MULTIDISK)
		return error_set(err, ERROR_NO_GAME,
		                 "the last of a ZIP archive's parts; join them with zip -s 0");
	if (zip_error_code_zip(cause) == ZIP_ER_NOZIP)
		return error_set(err, ERROR_DAMAGED,
		                 "the ZIP archive is cut short, as by an unfinished download");
	return error_set(err, ERROR_DAMAGED, "the ZIP archive is damaged (%s)",
	                 zip_error_strerror(cause));
}

bool archive_open(struct span bytes, struct archive **ret, struct error *err)
{
	if (claimed_count(bytes) > LIMIT_FILE_COUNT)
		return error_set(err, ERROR_LIMIT, "has more than the limit of %d members",
		                 LIMIT_FILE_COUNT);
	struct archive *archive = memory_new(struct archive, 1);
	zip_error_t cause;

	if (!archive)
		return error_no_memory(err);
	archive->bytes = bytes;
	zip_error_init(&archive->error);
	zip_error_init(&cause);
	errno = 0;
	zip_source_t *source = zip_source_function_create(serve, archive, &cause);
	if (source)
		archive->zip = zip_open_from_source(source, ZIP_RDONLY, &cause);
	bool ok = archive->zip || fail_as_library_did(&cause, err);

	zip_error_fini(&cause);
	if (ok) {
		*ret = archive;
	} else {
		zip_source_free(source);
		archive_close(archive);
	}
	return ok;
}

void archive_close(struct archive *archive)
{
	if (!archive)
		return;
	zip_discard(archive->zip);
	zip_error_fini(&archive->error);
	free(archive);
}

size_t archive_count(const struct archive *archive)
{
	return (size_t)zip_get_num_entries(archive->zip, 0);
}

const char *archive_name(struct archive *archive, size_t index)
{
	zip_uint8_t system;
	zip_uint32_t attributes;

	if (zip_file_get_external_attributes(archive->zip, index, 0, &system, &attributes) == 0 &&
	    system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16))
		return NULL;
	return zip_get_name(archive->zip, index, ZIP_FL_ENC_RAW);
}

static bool find_packed_bytes(struct archive *archive, const zip_stat_t *member, struct span *ret)
{
	uint8_t first;

	*ret = SPAN_EMPTY;
	if (!member->comp_size)
		return true;
	zip_file_t *file = zip_fopen_index(archive->zip, member->index, ZIP_FL_COMPRESSED);
	if (!file)
		return false;
	bool found = zip_fread(file, &first, 1) == 1 &&
	             span_sub(archive->bytes, archive->last_read, member->comp_size, ret);
	zip_fclose(file);
	return found;
}

static const char *method_note(unsigned method)
{
	static const char *const notes[] = {
		[9] = " (Deflate64)",  [12] = " (bzip2)", [14] = " (LZMA)",
		[93] = " (Zstandard)", [95] = " (xz)",    [98] = " (PPMd)",
	};

	return method < ARRAY_SIZE(notes) && notes[method] ? notes[method] : "";
}

bool archive_locate(struct archive *archive, size_t index, struct source *ret, struct error *err)
{
	zip_stat_t member;

	errno = 0;
	if (zip_stat_index(archive->zip, index, ZIP_FL_ENC_RAW, &member) != 0)
		return fail_as_library_did(zip_get_error(archive->zip), err);
	if (member.encryption_method != ZIP_EM_NONE)
		return error_set(err, ERROR_PROTECTED,
		                 "encrypted with a password; unzip the archive first");
	if (member.comp_method != ZIP_CM_STORE && member.comp_method != ZIP_CM_DEFLATE)
		return error_set(
			err, ERROR_UNREADABLE,
			"compressed with ZIP method %d%s, not deflate; unzip the archive first",
			member.comp_method, method_note(member.comp_method));
	if (!find_packed_bytes(archive, &member, &ret->packed))
		return errno == ENOMEM ? error_no_memory(err)
		                       : error_set(err, ERROR_DAMAGED,
		                                   "damaged: its data lies outside the archive");
	archive->located_size += member.comp_size;
	if (archive->located_size > archive->bytes.size)
		return error_set(err, ERROR_LIMIT,
		                 "the archive's members overlap, as in a ZIP bomb");
	ret->method = member.comp_method == ZIP_CM_STORE ? CODEC_NONE : CODEC_DEFLATE;
	ret->size = ret->method == CODEC_NONE ? member.comp_size : member.size;
	ret->crc = member.crc;
	return codec_require(ret->method, err);
}
