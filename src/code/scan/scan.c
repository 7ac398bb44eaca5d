#include "code/scan/scan.h"

#include "base/limits.h"
#include "code/scan/flow.h"
#include "code/scan/scan_wasm.h"
#include "config.h"

void scan_deinit(struct scan *scan)
{
	vector_deinit(&scan->events);
	vector_deinit(&scan->marks);
	vector_deinit(&scan->labels);
	vector_deinit(&scan->saved);
	map_deinit(&scan->spills);
	vector_deinit(&scan->operands);
	vector_deinit(&scan->frames);
	vector_deinit(&scan->choices);
}

struct range scan_arguments(const struct scan *scan, size_t position)
{
	const struct scan_event *events = scan->events.items;
	struct range found = { (uint32_t)position, 0 };

	while (found.first && events[found.first - 1].kind == SCAN_ARGUMENT)
		found.count += events[--found.first].position == 0;
	return found;
}

const char *scan_unsupported_reason(const struct binary *binary)
{
	if (binary->cpu == CPU_OTHER)
		return "the binary is for a CPU that il2cppfs cannot read";
#ifndef HAVE_ZYDIS
	if (binary->cpu == CPU_X86 || binary->cpu == CPU_X86_64)
		return "reading x86 code needs Zydis 4, which this il2cppfs was built without";
#endif
	return NULL;
}

static int scan_compare_events(const void *left, const void *right)
{
	const struct scan_event *a = left;
	const struct scan_event *b = right;

	if (a->site != b->site)
		return a->site < b->site ? -1 : 1;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->position - b->position;
}

/* Most bodies are walked in address order, and need no sorting. */
static void scan_order_events(struct scan *scan)
{
	struct scan_event *events = scan->events.items;

	for (size_t i = 1; i < scan->events.count; i++)
		if (scan_compare_events(&events[i - 1], &events[i]) > 0) {
			qsort(events, scan->events.count, sizeof(*events), scan_compare_events);
			return;
		}
}

void scan_run(struct scan *scan, const struct binary *binary, struct lift_body body)
{
	scan->events.count = 0;
	scan->pic_base = 0;
	scan->reached = 0;
	body.bytes = span_first(body.bytes, LIMIT_BODY_SIZE);
	switch (binary->cpu) {
	case CPU_ARM64:
		flow_run(scan, binary, body, &flow_arm64, NULL);
		break;
	case CPU_ARM:
		flow_run(scan, binary, body, body.thumb ? &flow_thumb : &flow_arm, NULL);
		break;
	case CPU_X86:
	case CPU_X86_64:
#ifdef HAVE_ZYDIS
		scan_x86(scan, binary, body);
#endif
		break;
	case CPU_WASM:
		scan_wasm(scan, binary, body);
		return; /* it reads in order */
	case CPU_OTHER:
		break;
	}
	scan_order_events(scan);
}
