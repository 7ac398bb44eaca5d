#include "text/body/initialisers.h"

#include "base/memory.h"
#include "game/types/definition.h"
#include "text/body/printer.h"
#include "text/csharp/source_names.h"

enum {
	CONSTRUCTOR_LIMIT = 32 /* their bodies are all held at once */
};

static bool is_constructor(const struct game *game, uint32_t definition, uint32_t method)
{
	enum method_form form = source_names_form(game->metadata, method);

	return form == FORM_STATIC_CONSTRUCTOR ||
	       (form == FORM_CONSTRUCTOR && !definition_is_value(game, definition));
}

static void write_value(struct source_writer *source, const struct constructor *constructor,
                        uint32_t position)
{
	struct printer p = printer_new(source, &constructor->body.shop);

	print_expression(&p, constructor->found[position].statement->first->next,
	                 PRECEDENCE_CONDITIONAL);
	printer_deinit(&p);
}

/* Each has its own tree, so it is their text that is compared. */
static bool agree(const struct source_writer *source, const struct constructor *one,
                  const struct constructor *other, uint32_t position)
{
	BUFFER_LOCAL(text, 256);
	struct view exact = *source->view;
	struct source_writer writer = { .out = &text, .view = &exact };

	if (!other->found[position].statement ||
	    one->found[position].rank != other->found[position].rank)
		return false;
	exact.stable = false;
	write_value(&writer, one, position);
	size_t size = text.size;

	write_value(&writer, other, position);
	source->out->failed |= text.failed;
	return span_equal(span_first(buffer_since(&text, 0), size), buffer_since(&text, size));
}

static bool sets_up(const struct constructor *constructor, bool is_static)
{
	return constructor->found && constructor->body.shop.method->is_static == is_static;
}

/* Ranks rise with the positions, so one pass knows whether all before were taken. */
static void choose(struct initialisers *initialisers, bool is_static)
{
	struct constructor *first = initialisers->constructors;
	struct constructor *end = first + initialisers->constructor_count;
	uint32_t next_rank = 1;

	while (first < end && !sets_up(first, is_static))
		first++;
	for (uint32_t i = 0; first < end && i < initialisers->field_count; i++) {
		uint32_t rank = first->found[i].rank;
		bool is_common = first->found[i].statement && (!rank || rank == next_rank);

		for (const struct constructor *other = first + 1; is_common && other < end; other++)
			is_common = !sets_up(other, is_static) ||
			            agree(initialisers->source, first, other, i);
		if (is_common) {
			initialisers->owners[i] = first;
			next_rank += rank > 0;
		}
	}
}

static void take_out(const struct initialisers *initialisers, struct constructor *constructor)
{
	const struct metadata *metadata = initialisers->source->view->metadata;

	for (struct syntax **link = &constructor->body.block->first; *link;) {
		const struct syntax *place = (*link)->kind == SYNTAX_ASSIGN ? (*link)->first : NULL;
		uint32_t position =
			syntax_is(place, SYNTAX_FIELD)
				? member_position(metadata, MEMBER_FIELD, place->field->row)
				: NONE;

		if (position < initialisers->field_count && initialisers->owners[position] &&
		    constructor->found[position].statement == *link)
			*link = (*link)->next;
		else
			link = &(*link)->next;
	}
}

/* False if it is not known what the constructor stores. */
static bool read_constructor(const struct game *game, struct constructor *constructor)
{
	struct decompiled *body = &constructor->body;

	decompile_method(game, constructor->row, body);
	if (body->status != BODY_MADE)
		return false;
	struct syntax **chained = constructor_chained_call(body);

	if (chained && (*chained)->method->owner == body->shop.method->owner)
		return true;
	constructor->found = initialisers_find(body);
	return constructor->found;
}

void initialisers_init(struct initialisers *initialisers, struct source_writer *source,
                       uint32_t definition)
{
	const struct game *game = source->view->game;
	uint32_t rows[CONSTRUCTOR_LIMIT];
	uint32_t count = 0;
	bool knows_objects = true;

	*initialisers = (struct initialisers){
		source, .field_count = member_count(game->metadata, MEMBER_FIELD, definition)
	};
	if (!game->binary || !initialisers->field_count)
		return;
	for (uint32_t i = 0; i < member_count(game->metadata, MEMBER_METHOD, definition); i++) {
		uint32_t method = member_at(game->metadata, MEMBER_METHOD, definition, i);

		if (!is_constructor(game, definition, method))
			continue;
		if (count == CONSTRUCTOR_LIMIT)
			return;
		rows[count++] = method;
	}
	if (!count)
		return;
	initialisers->constructors = memory_zeroed(count, sizeof(struct constructor));
	initialisers->owners =
		memory_zeroed(initialisers->field_count, sizeof(struct constructor *));
	if (!initialisers->constructors || !initialisers->owners)
		return;
	initialisers->constructor_count = count;
	for (uint32_t i = 0; i < count; i++) {
		initialisers->constructors[i].row = rows[i];
		if (!read_constructor(game, &initialisers->constructors[i]))
			knows_objects &=
				source_names_form(game->metadata, rows[i]) != FORM_CONSTRUCTOR;
	}
	choose(initialisers, true);
	if (knows_objects)
		choose(initialisers, false);
	for (uint32_t i = 0; i < count; i++)
		if (initialisers->constructors[i].found)
			take_out(initialisers, &initialisers->constructors[i]);
}

void initialisers_deinit(struct initialisers *initialisers)
{
	for (uint32_t i = 0; i < initialisers->constructor_count; i++)
		decompiled_deinit(&initialisers->constructors[i].body);
	free(initialisers->constructors);
	free((void *)initialisers->owners);
}

bool initialisers_write(const struct initialisers *initialisers, uint32_t position)
{
	if (!initialisers->constructor_count || position >= initialisers->field_count ||
	    !initialisers->owners[position])
		return false;
	buffer_text(initialisers->source->out, " = ");
	write_value(initialisers->source, initialisers->owners[position], position);
	return true;
}

struct decompiled *initialisers_body(const struct initialisers *initialisers, uint32_t method)
{
	for (uint32_t i = 0; i < initialisers->constructor_count; i++)
		if (initialisers->constructors[i].row == method)
			return &initialisers->constructors[i].body;
	return NULL;
}
