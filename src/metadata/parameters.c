#include "metadata/parameters.h"

#include "base/limits.h"
#include "metadata/blob.h"
#include "metadata/overlap.h"

#define PARAMETER_TOKEN_TABLE 0x08000000U

static unsigned type_width(const struct metadata *metadata)
{
	return metadata->columns[COL_TYPE_BYVAL].width;
}

static struct parameters read_signature(const struct metadata *metadata, uint32_t method)
{
	struct reader blob = reader_at(metadata->tables[SECTION_SIGNATURES].bytes,
	                               metadata_cell(metadata, COL_METHOD_SIGNATURE, method));
	struct parameters parameters = {
		.first_row = metadata_cell(metadata, COL_METHOD_PARAMETER_START, method),
	};

	parameters.return_type = (uint32_t)reader_uint(&blob, type_width(metadata));
	parameters.count = blob_unsigned(&blob);
	parameters.types = reader_bytes(&blob, (uint64_t)parameters.count * type_width(metadata));
	parameters.damaged = blob.failed;
	if (blob.failed)
		parameters.return_type = NONE;
	if ((uint64_t)parameters.first_row + parameters.count >
	    metadata_count(metadata, SECTION_PARAMETERS))
		parameters.first_row = NONE;
	return parameters;
}

static void survey_signatures(struct overlap *overlap, const void *context)
{
	(void)context;
	for (uint32_t method = 0; method < metadata_count(overlap->metadata, SECTION_METHODS);
	     method++)
		overlap_add(overlap, read_signature(overlap->metadata, method).count);
}

static struct parameters read_rows(const struct metadata *metadata, uint32_t method)
{
	struct range rows;
	bool inside = metadata_range(metadata, COL_METHOD_PARAMETER_START,
	                             COL_METHOD_PARAMETER_COUNT, method, SECTION_PARAMETERS, &rows);

	return (struct parameters){
		.return_type = metadata_cell(metadata, COL_METHOD_RETURN_TYPE, method),
		.count = rows.count,
		.first_row = rows.first,
		.damaged = !inside,
	};
}

struct parameters parameters_of(const struct metadata *metadata, uint32_t method)
{
	struct parameters parameters = metadata_has(metadata, COL_METHOD_SIGNATURE)
	                                       ? read_signature(metadata, method)
	                                       : read_rows(metadata, method);

	parameters.damaged |= parameters.count > LIMIT_PARAMETERS ||
	                      (parameters.types.size &&
	                       !overlap_allows(metadata, COL_METHOD_SIGNATURE, SECTION_PARAMETERS,
	                                       parameters.count, survey_signatures, NULL));
	if (parameters.damaged)
		parameters.count = 0;
	return parameters;
}

uint32_t parameters_type(const struct metadata *metadata, const struct parameters *parameters,
                         uint32_t position)
{
	if (position >= parameters->count)
		return NONE;
	if (metadata_has(metadata, COL_PARAMETER_TYPE))
		return metadata_cell(metadata, COL_PARAMETER_TYPE,
		                     parameters_row(parameters, position));
	return (uint32_t)span_uint(parameters->types, (uint64_t)position * type_width(metadata),
	                           type_width(metadata));
}

bool parameters_name(const struct metadata *metadata, const struct parameters *parameters,
                     uint32_t position, struct span *ret)
{
	uint32_t row = parameters_row(parameters, position);

	*ret = SPAN_EMPTY;
	if (metadata_has(metadata, COL_METHOD_SIGNATURE) &&
	    metadata_cell(metadata, COL_PARAMETER_NAME, row) == NONE)
		return true;
	return metadata_string(metadata, COL_PARAMETER_NAME, row, ret);
}

uint32_t parameters_token(const struct metadata *metadata, const struct parameters *parameters,
                          uint32_t position)
{
	uint32_t row = parameters_row(parameters, position);

	if (metadata_has(metadata, COL_PARAMETER_TOKEN))
		return metadata_cell(metadata, COL_PARAMETER_TOKEN, row);
	return row == NONE ? 0 : PARAMETER_TOKEN_TABLE | (row + 1);
}

uint32_t parameters_return_token(const struct metadata *metadata, uint32_t method)
{
	uint32_t token = metadata_cell(metadata, COL_METHOD_RETURN_TOKEN, method);

	if (metadata_has(metadata, COL_METHOD_SIGNATURE) &&
	    (metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method) & METHOD_IMPL_HAS_RETURN_ROW))
		token = PARAMETER_TOKEN_TABLE |
		        metadata_cell(metadata, COL_METHOD_PARAMETER_START, method);
	return token == PARAMETER_TOKEN_TABLE ? 0 : token;
}
