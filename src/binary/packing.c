/* Signs that a binary's real content is missing, or only appears at run time. */
#include "binary/details.h"

enum {
	HEADER_AREA = 4096,
	SMALLEST_JUDGED = 1024,
	SAMPLE_SIZE = 16384,
	SAMPLE_COUNT = 8,
};

const struct unsupported_reason unsupported_symbols_file = {
	ERROR_MISMATCH,
	"a symbols file for debuggers, which has no code or data; use the binary that the game ships",
};

bool binary_explain_unsupported(const struct binary *binary, struct error *err)
{
	const struct unsupported_reason *unsupported = binary->details->unsupported;

	if (unsupported)
		error_format(err, unsupported->kind, "%s", unsupported->text);
	return unsupported;
}

/* Whether the bytes look random. Two random bytes are equal once in 256 times, while in code or
 * tables they are equal far more often. */
static bool is_noise(struct span sample)
{
	uint64_t counts[256] = { 0 };
	uint64_t equal_pairs = 0;

	for (size_t i = 0; i < sample.size; i++)
		equal_pairs += counts[sample.data[i]]++;
	return equal_pairs * 200 < (uint64_t)sample.size * sample.size / 2;
}

static bool is_mostly_noise(struct span bytes)
{
	size_t part = bytes.size / SAMPLE_COUNT;
	unsigned noisy = 0;

	if (part < SMALLEST_JUDGED)
		return is_noise(bytes);
	for (size_t i = 0; i < SAMPLE_COUNT; i++)
		noisy += is_noise(
			span_first(span_from(bytes, i * part), MINIMUM(part, SAMPLE_SIZE)));
	return noisy > SAMPLE_COUNT / 2;
}

static const char *segment_sign(const struct binary *binary, const struct segment *segment)
{
	struct span stored = segment->bytes;

	if (segment->executable && !stored.size && segment->size >= SMALLEST_JUDGED)
		return "its code is not in the file";
	/* Judge the bytes in the file, before relocations were applied. */
	span_sub(binary->details->file, segment->file_offset, stored.size, &stored);
	if (stored.size < SMALLEST_JUDGED || (!segment->executable && !segment->writable))
		return NULL;
	if (span_is_zero(stored))
		return segment->executable ? "its code is all zeros" : "its data is all zeros";
	if (is_mostly_noise(stored))
		return segment->executable ? "its code looks like random bytes"
		                           : "its data looks like random bytes";
	return NULL;
}

const char *binary_packing_sign(const struct binary *binary)
{
	const char *sign = binary->details->packing_sign;

	if (binary->format == BINARY_WASM)
		return NULL;
	if (span_find(span_first(binary->details->file, HEADER_AREA), span_of("UPX!")) != SIZE_MAX)
		return "it is packed with UPX";
	for (size_t i = 0; !sign && i < binary->segment_count; i++)
		sign = segment_sign(binary, &binary->segments[i]);
	return sign;
}

/* Padding and the room for a signature are zeros too. They lie after the code and data, so only
 * zeros that reach into a segment count. */
size_t binary_zero_tail(const struct binary *binary)
{
	struct span file = binary->details->file;
	size_t start = file.size;

	while (start && !span_uint(file, start - 1, 1))
		start--;
	for (size_t i = 0; file.size - start >= SMALLEST_JUDGED && i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];
		/* In a dump a segment ends in zero-fill anyway, so the zeros must cover all of
		 * it. */
		uint64_t reach = binary->is_dump ? 1 : segment->bytes.size;

		if ((segment->executable || segment->writable) && segment->bytes.size &&
		    segment->file_offset != BINARY_NO_OFFSET &&
		    start < segment->file_offset + reach)
			return file.size - start;
	}
	return 0;
}
