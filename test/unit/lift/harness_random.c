/* Random values that often hit the edges of arithmetic. */
#include "harness.h"

#include "code/ir/evaluate.h"

#include <math.h>

/* SplitMix64 */
uint64_t harness_random(struct harness *h)
{
	uint64_t mixed = h->seed += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return mixed ^ mixed >> 31;
}

uint64_t harness_random_integer(struct harness *h)
{
	uint64_t choice = harness_random(h);
	uint64_t near = (choice >> 8) % 3 - 1;
	unsigned size = 1U << (choice >> 16) % 4;

	switch (choice % 8) {
	case 0:
		return near;
	case 1:
		return (choice >> 8) % 70;
	case 2:
		return ir_mask(size) / 2 + near;
	case 3:
		return ir_mask(size) + near;
	case 4:
		return harness_random(h) & ir_mask(size);
	default:
		return harness_random(h);
	}
}

uint64_t harness_random_real(struct harness *h, unsigned size)
{
	static const double edges[] = {
		0, -0.0, 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN, 0x1p31
	};
	uint64_t choice = harness_random(h);
	int32_t whole = (int32_t)(choice >> 32);

	switch (choice % 8) {
	case 0:
		return ir_bits_of(edges[(choice >> 8) % (sizeof(edges) / sizeof(edges[0]))], size);
	case 1:
		return harness_random(h) & ir_mask(size);
	case 2:
	case 3:
		return ir_bits_of(whole % 12 / 2.0, size);
	default:
		return ir_bits_of(whole / 77777.0, size);
	}
}
