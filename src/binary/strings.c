#include "binary/strings.h"

#include "base/limits.h"
#include "base/utf8.h"

bool strings_read(const struct binary *binary, uint64_t va, struct span *ret)
{
	if (!va || !binary_cstring(binary, va, LIMIT_NAME_SIZE, ret))
		return false;
	for (struct span rest = *ret; rest.size;) {
		uint32_t character = utf8_take(&rest);

		if (character == UTF8_INVALID || (character < ' ' && character != '\t' &&
		                                  character != '\n' && character != '\r'))
			return false;
	}
	return true;
}
