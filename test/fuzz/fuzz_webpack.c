/* A web build's data pack, after one byte that says how it is compressed. */
#include "fuzz.h"
#include "input/webpack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span bytes = { data, size };
	struct source source = { .packed = span_from(bytes, 1),
		                 .wrapper = (enum codec)(span_uint(bytes, 0, 1) %
		                                         (CODEC_BROTLI + 1)) };
	struct webpack pack = { 0 };
	struct error err;

	if (webpack_load(&source, &pack, &err)) {
		fuzz_require(pack.metadata->role == ROLE_METADATA);
		for (size_t i = 0; i < pack.members.count; i++) {
			const struct webpack_member *member = &pack.members.items[i];

			fuzz_require(member->content.bytes.size == member->size);
			fuzz_touch(member->content.bytes);
			fuzz_touch(member->name);
		}
	}
	webpack_deinit(&pack);
	return 0;
}
