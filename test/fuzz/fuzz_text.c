/* Whatever bytes a game holds, their escaped form is one line of valid UTF-8. */
#include "base/escape.h"
#include "base/utf8.h"
#include "fuzz.h"

static void require_printable(struct span text)
{
	while (text.size) {
		uint32_t character = utf8_take(&text);
		fuzz_require(character != UTF8_INVALID && !utf8_is_control(character) &&
		             !utf8_is_surrogate(character));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	BUFFER_LOCAL(out, 16);

	escape_name(&out, (struct span){ data, size });
	escape_json(&out, (struct span){ data, size });
	require_printable(buffer_since(&out, 0));
	return 0;
}
