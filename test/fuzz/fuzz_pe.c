/* PE files and memory dumps. */
#include "executable.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return executable_fuzz(data, size, BINARY_PE);
}
