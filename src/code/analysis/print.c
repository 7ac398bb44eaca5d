#include "code/analysis/routine.h"
#include "code/ir/lifted.h"

static void print_name(struct buffer *out, const struct routine *routine, enum member_kind kind,
                       uint32_t row)
{
	buffer_span(out, member_name(routine->game->metadata, kind, row));
}

static void print_type(struct buffer *out, const struct routine *routine,
                       const struct managed_type *type)
{
	if (!type) {
		buffer_char(out, '?');
	} else if (managed_is_parameter(type)) {
		buffer_span(out, metadata_text(routine->game->metadata, COL_GENERIC_PARAMETER_NAME,
		                               type->row));
	} else if (type->element) {
		print_type(out, routine, type->element);
		buffer_text(out, type->rank ? "[]" : "&");
	} else {
		print_name(out, routine, MEMBER_TYPE, type->row);
		for (uint32_t i = 0; type->arguments && i < type->arguments->count; i++) {
			buffer_char(out, i ? ',' : '<');
			print_type(out, routine, type->arguments->items[i]);
		}
		buffer_text(out, type->arguments ? ">" : "");
	}
}

static void print_fact(struct buffer *out, const struct routine *routine, struct fact fact)
{
	static const char *const names[] = {
		"",
		"value",
		"boxed",
		"among",
		"class",
		"type",
		"statics",
		"thread-statics",
		"class-context",
		"field-list",
		"field",
		"field-data",
		"depth",
		"class-state",
		"method",
		"code",
		"invoker",
		"method-context",
		"vtable-entry",
		"class-of",
		"depth-of",
		"ancestors-of",
		"ancestor-of",
		"element-class-of",
		"bounds-of",
		"started",
		"runtime",
	};

	if (!fact.kind && !fact.type)
		return;
	buffer_printf(out, "  ; %s ", names[fact.kind]);
	if (fact.kind >= FACT_METHOD && fact.kind <= FACT_VTABLE_ENTRY)
		print_name(out, routine, MEMBER_METHOD, fact.method->row);
	else
		print_type(out, routine, fact.type);
}

static void print_list(struct buffer *out, const struct routine *routine, uint32_t list)
{
	struct ir_list items = routine_list(routine, list);

	for (uint32_t i = 0; i < items.count; i++)
		buffer_printf(out, " %%%d", (int)items.items[i]);
}

static void print_node(struct buffer *out, const struct routine *routine, ir_ref ref)
{
	static const char *const codes[] = { "undefined", "entry", "parameter", "frame", "metadata",
		                             "literal",   "phi",   "is",        "lent",  "result",
		                             "overwrite", "doubt", "later" };
	static const char *const places[] = { "unknown", "object",   "statics", "thread",
		                              "element", "referent", "global",  "runtime" };
	const struct node *node = routine_node(routine, ref);

	buffer_printf(out, "  %%%u:%u = %s.%u", ref, node->size,
	              node->code < NODE_UNDEFINED ? ir_code_name(node->code)
	                                          : codes[node->code - NODE_UNDEFINED],
	              node->detail);
	if (node->a != IR_NONE)
		buffer_printf(out, " %%%u", node->a);
	if (node->code == NODE_PHI)
		print_list(out, routine, node->b);
	else if (node->b != IR_NONE)
		buffer_printf(out, " %%%u", node->b);
	if (node->code == IR_SELECT)
		buffer_printf(out, " if %%%u", node->c);
	if (node->number || node->code == IR_CONSTANT)
		buffer_printf(out, " #%llx", (unsigned long long)node->number);
	if (node->code == IR_LOAD || node->code == IR_STORE) {
		const struct memory_place *place = &routine->places.items[node->c];

		buffer_printf(out, " [%s %llx ", places[place->kind],
		              (unsigned long long)place->offset);
		print_type(out, routine, place->type);
		buffer_printf(out, "] @%llx", (unsigned long long)routine->start + place->site);
	} else if (node->code == IR_CALL) {
		const struct call *call = &routine->calls.items[node->c];

		buffer_printf(out, " kind %d helper %d key %d ", call->kind, call->helper,
		              (int)call->key);
		print_name(out, routine, MEMBER_METHOD, call->method ? call->method->row : NONE);
		print_list(out, routine, call->arguments);
		buffer_printf(out, " @%llx", (unsigned long long)routine->start + call->site);
	}
	print_fact(out, routine, node->fact);
	buffer_char(out, '\n');
}

void routine_print(struct buffer *out, const struct routine *routine)
{
	static const char *const exits[] = { "none",   "jump", "branch", "switch",
		                             "return", "stop", "lost" };

	for (uint32_t number = 0; number < routine->blocks.count; number++) {
		const struct block *block = &routine->blocks.items[number];

		if (block->exit == EXIT_NONE)
			continue;
		buffer_printf(out, "block %u\n", number);
		for (ir_ref ref = 1; ref < routine->nodes.count; ref++)
			if (routine->nodes.items[ref].block == number &&
			    routine->nodes.items[ref].code < NODE_OVERWRITE)
				print_node(out, routine, ref);
		buffer_printf(out, "  %s %%%d:", exits[block->exit], (int)block->value);
		for (uint32_t i = 0; i < block->edges.count; i++)
			if (routine->edges.items[block->edges.first + i].is_live)
				buffer_printf(out, " %u",
				              routine->edges.items[block->edges.first + i].to);
		buffer_char(out, '\n');
	}
}
