#include "text/spelling/spell.h"

#include "game/types/definition.h"
#include "game/types/type_cache.h"
#include "game/types/type_inference.h"
#include "text/spelling/identifier.h"

/* One type being written. Types can refer to themselves, or double in length at each level. */
struct speller {
	struct buffer *out;
	const struct view *view;
	enum spell_style style;
	size_t start;
	/* The type that was asked for, which is the key for caching a failure. */
	struct type subject;
	const struct type_context *subject_context;
	unsigned parts;
	unsigned depth;
	spell_notes failure; /* 0 until it gives up */
	uint64_t deepest;    /* the `data` of the type that was too deep */
	spell_notes notes;
};

const char *spell_keyword(enum type_code code)
{
	static const char *const keywords[] = {
		[TYPE_VOID] = "void",     [TYPE_BOOL] = "bool",     [TYPE_CHAR] = "char",
		[TYPE_SBYTE] = "sbyte",   [TYPE_BYTE] = "byte",     [TYPE_SHORT] = "short",
		[TYPE_USHORT] = "ushort", [TYPE_INT] = "int",       [TYPE_UINT] = "uint",
		[TYPE_LONG] = "long",     [TYPE_ULONG] = "ulong",   [TYPE_FLOAT] = "float",
		[TYPE_DOUBLE] = "double", [TYPE_STRING] = "string", [TYPE_OBJECT] = "object",
	};

	return code < ARRAY_SIZE(keywords) ? keywords[code] : NULL;
}

const char *spell_keyword_of_name(struct span name)
{
	static const char namespace[] = "System.";

	if (!span_starts_with(name, namespace))
		return NULL;
	for (enum type_code code = 0; code <= TYPE_OBJECT; code++)
		if (spell_keyword(code) && span_is(span_from(name, strlen(namespace)),
		                                   type_inference_primitive_name(code)))
			return spell_keyword(code);
	return NULL;
}

static void write_type(struct speller *speller, struct type type,
                       const struct type_context *context);

static void write_arguments(struct speller *speller, struct arguments arguments,
                            const struct type_context *context)
{
	buffer_char(speller->out, '<');
	if (arguments.damaged)
		write_type(speller, (struct type){ .damaged = true }, NULL);
	for (uint32_t i = 0; i < arguments.count && !speller->failure; i++) {
		if (i)
			buffer_text(speller->out, ", ");
		write_type(speller, arguments_type(speller->view->game, arguments, i), context);
	}
	buffer_char(speller->out, '>');
}

/* C# writes the ranks from the outside in: an array of `int[,]` is `int[][,]`. */
static void write_array(struct speller *speller, struct type array,
                        const struct type_context *context)
{
	const struct game *game = speller->view->game;
	unsigned char ranks[LIMIT_TYPE_DEPTH];
	unsigned count = 0;
	uint64_t midway = 0;
	bool loops = false;

	while (type_rank(game, array) && count < LIMIT_TYPE_DEPTH) {
		loops |= array.data == midway;
		midway = count == LIMIT_TYPE_DEPTH / 2 ? array.data : midway;
		ranks[count++] = (unsigned char)type_rank(game, array);
		array = type_substitute(game, type_element(game, array), &context);
	}
	if (!count || count == LIMIT_TYPE_DEPTH)
		speller->failure = spell_failure(count && !loops);
	write_type(speller, array, context);
	for (unsigned i = 0; i < count; i++) {
		buffer_char(speller->out, '[');
		for (unsigned comma = 1; comma < ranks[i]; comma++)
			buffer_char(speller->out, ',');
		buffer_char(speller->out, ']');
	}
}

static void write_composed(struct speller *speller, struct type type,
                           const struct type_context *context)
{
	const struct game *game = speller->view->game;

	switch (type.code) {
	case TYPE_UNKNOWN:
		buffer_char(speller->out, '?');
		speller->notes |= type.damaged ? NOTE_BAD_TYPE : 0;
		break;
	case TYPE_CLASS_PARAMETER:
	case TYPE_METHOD_PARAMETER:
		speller->notes |= spell_name(speller->out, speller->view,
		                             COL_GENERIC_PARAMETER_NAME, (uint32_t)type.data);
		break;
	case TYPE_POINTER:
		write_type(speller, type_element(game, type), context);
		buffer_char(speller->out, '*');
		break;
	case TYPE_ARRAY:
	case TYPE_MULTI_ARRAY:
		write_array(speller, type, context);
		break;
	case TYPE_GENERIC:
		speller->notes |= spell_definition_name(
			speller->out, speller->view, type_definition(game, type), speller->style);
		write_arguments(speller, type_arguments(game, type), context);
		break;
	case TYPE_FUNCTION_POINTER: /* its signature is not stored */
		buffer_text(speller->out, "delegate*");
		break;
	default:
		speller->notes |= spell_definition(speller->out, speller->view, (uint32_t)type.data,
		                                   NULL, speller->style);
	}
}

static uint64_t failure_key(const struct speller *speller)
{
	return type_cache_key(TYPE_CACHE_SPELLING + 2 * speller->style + speller->view->stable,
	                      speller->subject, speller->subject_context);
}

static bool may_go_on(struct speller *speller, struct type type)
{
	uint64_t known;

	if (speller->failure)
		return false;
	if (speller->depth == LIMIT_TYPE_DEPTH)
		speller->deepest = type.data;
	if (speller->depth == LIMIT_TYPE_DEPTH || speller->out->failed ||
	    speller->out->size - speller->start > LIMIT_SPELLING_SIZE)
		speller->failure = NOTE_PAST_LIMIT;
	else if (++speller->parts == TYPE_CACHE_CHEAP_PARTS &&
	         type_cache_find(speller->view->game, failure_key(speller), &known))
		speller->failure = (spell_notes)known;
	return !speller->failure;
}

static void write_type(struct speller *speller, struct type type,
                       const struct type_context *context)
{
	type = type_substitute(speller->view->game, type, &context);
	if (!may_go_on(speller, type))
		return;
	speller->notes |= type.inferred ? NOTE_INFERRED : 0;
	if (spell_keyword(type.code)) {
		buffer_text(speller->out, spell_keyword(type.code));
		return;
	}
	speller->depth++;
	write_composed(speller, type, context);
	speller->depth--;
	if (speller->deepest && speller->deepest == type.data)
		speller->failure = NOTE_BAD_TYPE; /* it holds itself */
}

static spell_notes finish(struct speller *speller)
{
	if (!speller->failure)
		return speller->notes;
	if (speller->parts > TYPE_CACHE_CHEAP_PARTS && !speller->out->failed)
		type_cache_keep(speller->view->game, failure_key(speller), speller->failure);
	speller->out->size = speller->start;
	buffer_char(speller->out, '?');
	return speller->failure;
}

static const char *reference_keyword(struct type type)
{
	switch (type.flags & (PARAMETER_IN | PARAMETER_OUT)) {
	case PARAMETER_IN:
		return "in ";
	case PARAMETER_OUT:
		return "out ";
	default:
		return "ref ";
	}
}

spell_notes spell_type(struct buffer *out, const struct view *view, struct type type,
                       const struct type_context *context, enum spell_style style)
{
	if (type.byref)
		buffer_text(out, reference_keyword(type));
	struct speller speller = { out, view, style, out->size, type, .subject_context = context };
	write_type(&speller, type, context);
	return finish(&speller);
}

/* The arguments that the context has for a type or a method, or else its own parameters. */
static spell_notes write_generics(struct buffer *out, const struct view *view,
                                  enum member_kind kind, uint32_t row,
                                  const struct type_context *context, enum spell_style style)
{
	/* A cache key that no real type has. */
	struct type subject = { .data = (uint64_t)kind << 32 | row };
	struct speller speller = {
		out, view, style, out->size, subject, .subject_context = context
	};
	struct range parameters;

	if (!generic_parameters_of(view->game, kind, row, &parameters))
		return NOTE_BAD_RANGE;
	if (!parameters.count)
		return 0;
	struct arguments arguments = { 0 };
	if (context)
		arguments =
			kind == MEMBER_TYPE ? context->class_arguments : context->method_arguments;
	if (arguments.count || arguments.damaged) {
		write_arguments(&speller, arguments, context->outer);
		return finish(&speller);
	}
	for (uint32_t i = 0; i < parameters.count && !speller.failure; i++) {
		buffer_text(out, i ? ", " : "<");
		write_type(
			&speller,
			(struct type){ .code = TYPE_CLASS_PARAMETER, .data = parameters.first + i },
			NULL);
	}
	buffer_char(out, '>');
	return finish(&speller);
}

spell_notes spell_definition(struct buffer *out, const struct view *view, uint32_t definition,
                             const struct type_context *context, enum spell_style style)
{
	spell_notes notes = spell_definition_name(out, view, definition, style);

	if (!definition_is_generic(view->game, definition))
		return notes;
	return notes | write_generics(out, view, MEMBER_TYPE, definition, context, style);
}

spell_notes spell_definition_arguments(struct buffer *out, const struct view *view,
                                       uint32_t definition, const struct type_context *context,
                                       enum spell_style style)
{
	struct range parameters;

	if (context->class_arguments.count || context->class_arguments.damaged)
		return write_generics(out, view, MEMBER_TYPE, definition, context, style);
	if (!generic_parameters_of(view->game, MEMBER_TYPE, definition, &parameters))
		return NOTE_BAD_RANGE;
	for (uint32_t i = 0; i < parameters.count; i++)
		buffer_text(out, i ? ", ?" : "<?");
	buffer_text(out, parameters.count ? ">" : "");
	return 0;
}

spell_notes spell_name(struct buffer *out, const struct view *view, enum column column,
                       uint32_t row)
{
	struct span name;

	if (!metadata_string(view->metadata, column, row, &name)) {
		buffer_char(out, '?');
		return NOTE_BAD_NAME;
	}
	identifier_write(out, view, name);
	return 0;
}

spell_notes spell_method_name(struct buffer *out, const struct view *view, uint32_t method,
                              const struct type_context *context, enum spell_style style)
{
	spell_notes notes = spell_name(out, view, COL_METHOD_NAME, method);

	if (metadata_cell(view->metadata, COL_METHOD_CONTAINER, method) == NONE)
		return notes;
	return notes | write_generics(out, view, MEMBER_METHOD, method, context, style);
}

spell_notes spell_parameter_types(struct buffer *out, const struct view *view,
                                  const struct parameters *parameters,
                                  const struct type_context *context, enum spell_style style)
{
	spell_notes notes = parameters->damaged ? NOTE_BAD_RANGE : 0;
	size_t start = out->size;

	if (parameters->damaged)
		buffer_char(out, '?');
	for (uint32_t i = 0; i < parameters->count; i++) {
		if (i)
			buffer_text(out, ", ");
		struct type type = { 0 };
		if (out->size - start <= LIMIT_SPELLING_SIZE)
			type = type_required(view->game,
			                     parameters_type(view->metadata, parameters, i));
		else
			notes |= NOTE_PAST_LIMIT;
		notes |= spell_type(out, view, type, context, style);
	}
	return notes;
}

spell_notes spell_member(struct buffer *out, const struct view *view, enum member_kind kind,
                         uint32_t row, const struct type_context *context)
{
	if (kind == MEMBER_TYPE)
		return spell_definition(out, view, row, context, SPELL_FULL);
	spell_notes notes = spell_definition(out, view, member_owner(view->metadata, kind, row),
	                                     context, SPELL_FULL);
	buffer_text(out, "::");
	if (kind != MEMBER_METHOD)
		return notes | spell_name(out, view, member_name_column(kind), row);
	struct parameters parameters = parameters_of(view->metadata, row);
	notes |= spell_method_name(out, view, row, context, SPELL_FULL);
	buffer_char(out, '(');
	notes |= spell_parameter_types(out, view, &parameters, context, SPELL_SHORT);
	buffer_char(out, ')');
	return notes;
}
