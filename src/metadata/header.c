#include "metadata/header.h"

#include "base/reader.h"
#include "metadata/blob.h"

#define METADATA_MAGIC 0xfab11bafU
#define TRY_VERSION "if only the version is false, try -o version="

enum {
	/* Far above any release: such a number is not a version at all. */
	ABSURD_VERSION = 1000,
	VOTING_ROW_LIMIT = 4096,
};

static bool lay_out(struct metadata *metadata, unsigned version, struct error *err)
{
	metadata->version = version;
	return sections_read(metadata, err) && columns_resolve(metadata, err);
}

static uint64_t sum_of_column(const struct metadata *metadata, enum column column,
                              enum section section)
{
	uint64_t sum = 0;

	for (uint32_t row = 0; row < metadata_count(metadata, section); row++)
		sum += metadata_cell(metadata, column, row);
	return sum;
}

/* 1 for a reference that fits 106.1, -1 for one that fits 106.0. The kinds that name methods were 3
 * and 6, and became 2 and 5 in 106.1. */
static int vote_on_renumbering(uint64_t reference)
{
	uint64_t kind = reference >> 29;

	return (kind == 2 || kind == 5) - (kind == 3 || kind == 6);
}

/* Above 0 for 106.1, below for 106.0, by the vtables and the first constructors of attributes. */
static int renumbering_balance(const struct metadata *metadata)
{
	int balance = 0;

	for (uint32_t row = 0;
	     row < MINIMUM(metadata_count(metadata, SECTION_VTABLES), VOTING_ROW_LIMIT); row++)
		balance += vote_on_renumbering(metadata_cell(metadata, COL_VTABLE_REFERENCE, row));
	for (uint32_t row = 0;
	     !balance &&
	     row < MINIMUM(metadata_count(metadata, SECTION_ATTRIBUTE_RANGES), VOTING_ROW_LIMIT);
	     row++) {
		struct reader blob =
			reader_at(metadata->tables[SECTION_ATTRIBUTE_DATA].bytes,
		                  metadata_cell(metadata, COL_ATTRIBUTE_RANGE_DATA, row));
		balance = blob_unsigned(&blob) ? vote_on_renumbering(reader_u32(&blob)) : 0;
	}
	return balance;
}

/* How well a file that could be laid out as this sub-version agrees with it; higher is better. */
static unsigned agreement(const struct metadata *metadata)
{
	uint32_t images = metadata_count(metadata, SECTION_IMAGES);
	unsigned score = 1;

	score += 4 * sections_follow_header(metadata->file, metadata->version);
	score += images == metadata_count(metadata, SECTION_ASSEMBLIES);
	score += sum_of_column(metadata, COL_IMAGE_TYPE_COUNT, SECTION_IMAGES) ==
	         metadata_count(metadata, SECTION_TYPES);
	if (metadata->version < V(18))
		score += sum_of_column(metadata, COL_TYPE_METHOD_COUNT, SECTION_TYPES) ==
		         metadata_count(metadata, SECTION_METHODS);
	if (metadata->version == V(106.0))
		score += renumbering_balance(metadata) < 0;
	if (metadata->version == V(106.1))
		score += renumbering_balance(metadata) > 0;
	return score;
}

/* Keeps the run of sub-versions that agree best with the file. */
static bool choose_version(struct metadata *metadata, struct version_range candidates,
                           struct error *err)
{
	unsigned best = 0;
	bool has_error = false;

	for (unsigned version = candidates.first; version <= candidates.last;
	     version = version_next(version)) {
		struct error attempt;
		if (!lay_out(metadata, version, &attempt)) {
			/* Report the error of the layout whose header size fits the file, since
			 * that is the likely version. */
			if (!has_error || sections_follow_header(metadata->file, version))
				*err = attempt;
			has_error = true;
			continue;
		}
		unsigned score = agreement(metadata);
		if (score > best)
			metadata->versions.first = version;
		if (score >= best)
			metadata->versions.last = version;
		best = MAXIMUM(best, score);
	}
	return best && lay_out(metadata, metadata->versions.first, err);
}

static bool refuse_version(uint32_t number, struct error *err)
{
	if (number == 0 || number >= ABSURD_VERSION)
		return error_set(
			err, ERROR_PROTECTED,
			"the version is %u: the header is encrypted or was changed by the studio; " TRY_VERSION,
			number);
	if (number < 16)
		return error_set(
			err, ERROR_VERSION,
			"metadata version %u is not supported: the oldest is 16 (Unity 5.2)",
			number);
	uint32_t nearest = number;
	struct version_range known;
	while (!version_range_of(nearest, &known))
		nearest--;
	return error_set(
		err, ERROR_VERSION,
		"metadata version %u is not supported; try -o version=%u if its layout is the same",
		number, nearest);
}

static bool read_as_named(struct metadata *metadata, const char *version, struct error *err)
{
	struct version_range named;
	struct version_range stored;
	struct error ignored;

	if (!*version || version[strspn(version, "0123456789.")])
		return error_set(err, ERROR_USAGE, "-o version= takes a number such as 29 or 24.5");
	if (!version_parse(version, &named))
		return error_set(err, ERROR_VERSION, "-o version=%s is not a supported version",
		                 version);
	if (choose_version(metadata, named, err))
		return true;
	if (version_range_of(metadata->stored_version, &stored) &&
	    choose_version(metadata, stored, &ignored))
		return error_set(
			err, ERROR_VERSION,
			"-o version=%s does not fit: it is version %u; leave the option out",
			version, metadata->stored_version);
	return false;
}

bool header_read(struct metadata *metadata, const char *version, struct error *err)
{
	struct reader header = reader_at(metadata->file, 0);
	uint32_t magic = reader_u32(&header);
	struct version_range candidates;

	metadata->stored_version = reader_u32(&header);
	if (header.failed)
		return error_set(err, ERROR_DAMAGED, "cut short: only %zu bytes; copy it again",
		                 metadata->file.size);
	if (magic != METADATA_MAGIC)
		return error_set(
			err, ERROR_PROTECTED,
			"the metadata is encrypted or was changed by the studio (magic 0x%08x)",
			magic);
	if (version)
		return read_as_named(metadata, version, err);
	if (!version_range_of(metadata->stored_version, &candidates))
		return refuse_version(metadata->stored_version, err);
	if (choose_version(metadata, candidates, err))
		return true;
	return err->kind == ERROR_PROTECTED && error_suggest(err, TRY_VERSION);
}
