#include "metadata/version.h"

static const unsigned supported[] = {
	V_16_EARLY, V(16),    V(18),   V(19),   V(20),   V(21),   V(22),   V(23),   V(24.0),
	V(24.1),    V(24.15), V(24.2), V(24.3), V(24.4), V(24.5), V(27.0), V(27.1), V(27.2),
	V(29.0),    V(29.1),  V(31.0), V(31.1), V(35),   V(38),   V(39),   V(104),  V(105),
	V(106.0),   V(106.1), V(108),  V(110),  V(111),  V(112),
};

unsigned version_whole_number(unsigned version)
{
	return version == V_16_EARLY ? 16 : version / 100;
}

bool version_range_of(uint32_t stored_number, struct version_range *ret)
{
	*ret = (struct version_range){ 0 };
	if (stored_number == 107) /* a new number for both layouts of 106 */
		stored_number = 106;
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++) {
		if (version_whole_number(supported[i]) != stored_number)
			continue;
		ret->first = ret->first ? ret->first : supported[i];
		ret->last = supported[i];
	}
	return ret->first != 0;
}

unsigned version_next(unsigned version)
{
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (supported[i] > version)
			return supported[i];
	return V_NEWEST + 1;
}

bool version_parse(const char *text, struct version_range *ret)
{
	struct span all = span_of(text);
	size_t dot = span_find_byte(all, '.');
	uint64_t number;
	uint64_t fraction;

	if (!span_to_uint(span_first(all, dot), 10, &number) || number > UINT32_MAX ||
	    !version_range_of((uint32_t)number, ret))
		return false;
	if (dot == SIZE_MAX)
		return true;
	struct span digits = span_from(all, dot + 1);
	if (digits.size > 2 || !span_to_uint(digits, 10, &fraction))
		return false;
	unsigned version = ret->last / 100 * 100 + (unsigned)fraction * (digits.size == 1 ? 10 : 1);
	if (version != V(16))
		*ret = (struct version_range){ version, version };
	return version_next(version - 1) == version;
}

void version_write(struct buffer *out, unsigned version)
{
	struct version_range siblings;
	unsigned number = version_whole_number(version);

	buffer_uint(out, number);
	if (number == 16 || !version_range_of(number, &siblings) || siblings.first == siblings.last)
		return;
	buffer_char(out, '.');
	buffer_uint(out, version % 10 ? version % 100 : version % 100 / 10);
}
