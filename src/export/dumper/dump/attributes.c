#include "base/limits.h"
#include "export/dumper/dump/dump.h"
#include "export/dumper/pointers.h"
#include "game/attributes/attribute_values.h"

struct argument_list {
	const struct attribute_value *next;
	size_t left;
	size_t limit; /* on the text's size, because a small blob can name a long type many times */
};

static const struct attribute_value *take(struct dump *dump, struct argument_list *list,
                                          uint32_t attribute)
{
	if (list->left && dump->out->size > list->limit) {
		dump->notes |= NOTE_BAD_ATTRIBUTE;
		list->left = 0;
	}
	if (!list->left || list->next->attribute != attribute)
		return NULL;
	list->left--;
	return list->next++;
}

static void write_argument(struct dump *dump, struct argument_list *list,
                           const struct attribute_value *argument)
{
	if (argument->role == ATTRIBUTE_FIELD || argument->role == ATTRIBUTE_PROPERTY) {
		dump_name(dump,
		          argument->role == ATTRIBUTE_FIELD ? COL_FIELD_NAME : COL_PROPERTY_NAME,
		          argument->member);
		buffer_text(dump->out, " = ");
	}
	if (argument->value.code == TYPE_ARRAY) {
		const struct attribute_value *item;
		buffer_text(dump->out, "new[] { ");
		for (uint64_t i = 0;
		     i < argument->value.bits && (item = take(dump, list, argument->attribute));
		     i++) {
			buffer_text(dump->out, i ? ", " : "");
			write_argument(dump, list, item);
		}
		buffer_text(dump->out, " }");
	} else if (argument->value.code == TYPE_TYPEOF) {
		buffer_text(dump->out, "typeof(");
		dump_type(dump, argument->type);
		buffer_char(dump->out, ')');
	} else if (argument->value.code == TYPE_UNKNOWN) {
		buffer_char(dump->out, '?');
	} else if (value_is_null(&argument->value)) {
		buffer_text(dump->out, "null");
	} else {
		dump_value(dump, argument->type, &argument->value);
	}
}

static void write_short_name(struct dump *dump, struct type type)
{
	static const char suffix[] = "Attribute";
	size_t start = dump->out->size;

	dump_name(dump, COL_TYPE_NAME, type_definition(dump->view->game, type));
	struct span name = buffer_since(dump->out, start);
	if (name.size > strlen(suffix) && span_ends_with(name, suffix))
		dump->out->size -= strlen(suffix);
	if (type.code == TYPE_UNKNOWN && !type.damaged) /* only the binary could name it */
		dump->notes = 0;
}

static void write_with_arguments(struct dump *dump, const struct attributes *attributes,
                                 const char *opening)
{
	struct attribute_values values = { 0 };

	attribute_values_read(dump->view->game, attributes, &values);
	struct argument_list list = { values.list.items, values.list.count,
		                      dump->out->size + 8 * LIMIT_ATTRIBUTES_SIZE };
	for (uint32_t i = 0; i < attributes->count; i++) {
		bool has_arguments = i >= values.decoded;
		buffer_text(dump->out, opening);
		write_short_name(dump, attributes_type(dump->view->game, attributes, i));
		if (has_arguments) {
			buffer_text(dump->out, "(?");
			dump->notes |= values.damaged ? NOTE_BAD_ATTRIBUTE : 0;
		}
		for (const struct attribute_value *argument; (argument = take(dump, &list, i));) {
			buffer_text(dump->out, has_arguments ? ", " : "(");
			write_argument(dump, &list, argument);
			has_arguments = true;
		}
		buffer_text(dump->out, has_arguments ? ")]" : "]");
		dump_end_line(dump);
	}
	attribute_values_deinit(&values);
}

static void write_with_generator(struct dump *dump, const struct attributes *attributes,
                                 const char *opening)
{
	const struct game *game = dump->view->game;
	struct function generator = attributes_generator(game, attributes);

	for (uint32_t i = 0; i < attributes->count; i++) {
		buffer_text(dump->out, opening);
		dump_type(dump, attributes_type(game, attributes, i));
		buffer_char(dump->out, ']');
		if (game->binary) {
			buffer_text(dump->out, " // ");
			dump_address(dump, rva_of_function(game, generator));
		}
		dump_end_line(dump);
	}
}

void dump_attributes(struct dump *dump, enum member_kind kind, uint32_t row)
{
	struct attributes attributes = attributes_of_member(dump->view->game, kind, row);
	const char *opening = kind == MEMBER_TYPE ? "[" : "\t[";

	if (attributes.damaged)
		dump->notes |= NOTE_BAD_ATTRIBUTE;
	else if (attributes.constructors.size)
		write_with_arguments(dump, &attributes, opening);
	else if (attributes.count)
		write_with_generator(dump, &attributes, opening);
}
