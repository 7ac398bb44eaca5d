#include "code/attributes/generator_values.h"

#include "game/runtime/usage_slots.h"
#include "game/types/definition.h"

enum {
	ARRAY_HEADER_WORDS = 4,
	CALLS_PER_ITEM = 8,
	/* An array of objects may hold arrays, but C# goes no deeper than a few. */
	ARRAY_DEPTH_LIMIT = 8,
};

struct holder {
	struct generator *generator;
	size_t store_count;
	unsigned depth;
};

/* That of a primitive, or of an enum's integer. */
static enum type_code primitive_code(const struct game *game, struct type type)
{
	if (type.code == TYPE_VALUE || type.code == TYPE_GENERIC)
		return definition_underlying(game, type_definition(game, type)).code;
	return type.code;
}

unsigned generator_width(const struct game *game, struct type type)
{
	unsigned size = blob_primitive_size(primitive_code(game, type));

	return size ? size : game->binary->pointer_size;
}

struct owners generator_owners(const struct replay *replay, const struct replay_call *call)
{
	struct owners owners = { 0 };

	if (call->callee.base == REPLAY_NUMBER)
		owners_of_call(replay->game, call->callee.offset, replay->pic_base, &owners);
	return owners;
}

struct abi_cursor generator_skip_this(struct replay *replay, const struct replay_call *call)
{
	struct abi_cursor cursor = { 0 };

	replay_argument(replay, call, &cursor, replay->game->binary->pointer_size, false);
	return cursor;
}

struct replay_value generator_take(struct replay *replay, const struct replay_call *call,
                                   struct abi_cursor *cursor, struct type type)
{
	return replay_argument(replay, call, cursor, generator_width(replay->game, type),
	                       type.code == TYPE_FLOAT || type.code == TYPE_DOUBLE);
}

bool generator_run_method(struct replay *replay, const struct game *game, uint32_t method)
{
	const struct managed_method *signature = managed_method_of(game, method, MANAGED_NO_SCOPE);

	return signature &&
	       replay_run(replay, game, function_of_method(game, method), signature,
	                  REPLAY_TO_BRANCH) &&
	       replay->has_returned;
}

static void fill_primitive(const struct game *game, struct type type, struct replay_value held,
                           struct attribute_value *ret)
{
	enum type_code code = primitive_code(game, type);
	unsigned size = blob_primitive_size(code);
	union {
		uint32_t bits;
		float real;
	} single = { (uint32_t)held.offset };
	struct value value = { .code = code, .bits = held.offset };

	if (held.base != REPLAY_NUMBER || !size)
		return;
	value.bits &= UINT64_MAX >> (64 - 8 * size);
	if (code == TYPE_BOOL && value.bits > 1)
		return;
	if (value_is_signed(&value))
		value.bits = (uint64_t)sign_extend(value.bits, 8 * size);
	if (code == TYPE_FLOAT)
		value.real = single.real;
	ret->value = value;
	if (code != type.code)
		ret->type = type;
}

static void append(struct holder holder, struct attribute_value value, struct type type,
                   struct replay_value held);

static bool push(struct generator *generator, struct attribute_value value)
{
	if (!generator->values_left)
		return false;
	generator->values_left--;
	return vector_push(&generator->values->list, value);
}

static bool is_system_type(const struct game *game, struct type type)
{
	return definition_is(game, type_definition(game, type), "System", "Type");
}

/* An item is stored, or handed to SetAt(array, position, item) where that is not inlined. */
static struct replay_value find_item(struct holder holder, struct replay_value array,
                                     struct type element, uint64_t position, size_t *next_call)
{
	struct replay *replay = &holder.generator->replay;
	unsigned word = replay->game->binary->pointer_size;
	unsigned width = generator_width(replay->game, element);
	struct replay_value item = replay_read(
		replay, holder.store_count,
		replay_offset(array, (uint64_t)ARRAY_HEADER_WORDS * word + position * width),
		width);

	if (item.base == REPLAY_NUMBER || replay_result_of(replay, item))
		return item;
	for (size_t end = MINIMUM(replay->calls.count, *next_call + CALLS_PER_ITEM);
	     *next_call < end;) {
		const struct replay_call *call = &replay->calls.items[(*next_call)++];
		struct abi_cursor cursor = { 0 };
		struct replay_value first = replay_argument(replay, call, &cursor, word, false);
		struct replay_value second = replay_argument(replay, call, &cursor, word, false);

		item = generator_take(replay, call, &cursor, element);
		if (first.base == array.base && !first.offset && second.base == REPLAY_NUMBER &&
		    second.offset == position && item.base != REPLAY_UNKNOWN)
			return item;
	}
	return REPLAY_NOT_KNOWN;
}

static void append_array(struct holder holder, struct attribute_value array, struct type element,
                         struct replay_value held, struct replay_value length)
{
	struct generator *generator = holder.generator;
	const struct game *game = generator->game;
	struct attribute_value item = { .attribute = array.attribute,
		                        .role = ATTRIBUTE_ITEM,
		                        .member = NONE };

	if (length.base == REPLAY_NUMBER && (uint32_t)length.offset < generator->values_left &&
	    holder.depth++ < ARRAY_DEPTH_LIMIT) {
		array.value = (struct value){ .code = TYPE_ARRAY, .bits = (uint32_t)length.offset };
		array.type = is_system_type(game, element)
		                     ? (struct type){ .code = TYPE_TYPEOF, .data = NONE }
		                     : element;
	}
	size_t next_call = (size_t)(replay_result_of(&generator->replay, held) -
	                            generator->replay.calls.items);

	if (push(generator, array))
		for (uint64_t i = 0; i < array.value.bits; i++)
			append(holder, item, element,
			       find_item(holder, held, element, i, &next_call));
}

/*
 * Objects come from four functions of the runtime, and the first argument tells which: a C string,
 * a type's slot, the slot of an array's class, or that of the class of a value to box.
 */
static void append_object(struct holder holder, struct attribute_value value, struct type declared,
                          struct replay_value held, const struct replay_call *call)
{
	struct replay *replay = &holder.generator->replay;
	const struct game *game = replay->game;
	struct replay_value first = replay_pointer_argument(replay, call, 0);
	const struct replay_value *source = replay_loaded_from(replay, first);
	struct reference slot = { 0 };
	struct span text;

	if (source && source->base == REPLAY_NUMBER)
		usage_slots_find(game, source->offset, &slot);
	struct type type = type_at_index(game, slot.kind ? slot.index : NONE);

	if (first.base == REPLAY_NUMBER && (value.boxed || declared.code == TYPE_STRING) &&
	    first.offset &&
	    binary_cstring(game->binary, first.offset, LIMIT_SPELLING_SIZE, &text)) {
		value.value = (struct value){ .code = TYPE_STRING, .text = text };
	} else if (slot.kind == REFERENCE_TYPE && (value.boxed || is_system_type(game, declared))) {
		value.value.code = TYPE_TYPEOF;
		value.type = type;
	} else if (slot.kind == REFERENCE_CLASS && type.code == TYPE_ARRAY) {
		append_array(holder, value, type_element(game, type), held,
		             replay_pointer_argument(replay, call, 1));
		return;
	} else if (slot.kind == REFERENCE_CLASS && value.boxed) {
		fill_primitive(game, type,
		               replay_read_at_call(replay, call,
		                                   replay_pointer_argument(replay, call, 1),
		                                   generator_width(game, type)),
		               &value);
	}
	push(holder.generator, value);
}

static void append(struct holder holder, struct attribute_value value, struct type type,
                   struct replay_value held)
{
	const struct game *game = holder.generator->game;
	const struct replay_call *call = replay_result_of(&holder.generator->replay, held);

	value.boxed = type.code == TYPE_OBJECT;
	if (type.code == TYPE_UNKNOWN || type_is_value(game, type)) {
		fill_primitive(game, type, held, &value);
	} else if (call) {
		append_object(holder, value, type, held, call);
		return;
	} else if (held.base == REPLAY_NUMBER && !held.offset) {
		value.value.code = TYPE_CLASS;
	}
	push(holder.generator, value);
}

void generator_append(struct generator *generator, struct attribute_value value, struct type type,
                      struct replay_value held, size_t store_count)
{
	append((struct holder){ generator, store_count, 0 }, value, type, held);
}
