/*
 * Loads. Compilers read several fields at once and one struct in pieces, so what is read is decided
 * by what is asked for: a part of a load, or several that lie side by side.
 */
#include "code/decompile/translate/translator.h"

/* Bytes that are read from one place, with nothing that could change them in between. */
struct reading {
	ir_ref first; /* of the loads, in the order of the code; IR_NONE before any */
	ir_ref last;
	struct memory_place place;
};

static bool add_piece(struct translator *t, struct reading *reading, ir_ref ref, uint64_t at)
{
	const struct node *node = node_of(t, ref);
	ir_ref source = node->code == IR_SLICE ? node->a : ref;
	const struct node *load = node_of(t, source);

	if (node->code == IR_JOIN) {
		workshop_enter(t->shop);
		bool is_read = add_piece(t, reading, node->a, at) &&
		               add_piece(t, reading, node->b, at + node_of(t, node->a)->size);

		workshop_leave(t->shop);
		return is_read;
	}
	if (load->code != IR_LOAD)
		return node->code == NODE_UNDEFINED && at; /* padding */
	struct memory_place place = t->routine->places.items[load->c];

	place.offset += (int64_t)(node->code == IR_SLICE ? node->number : 0) - (int64_t)at;
	if (reading->first == IR_NONE) {
		*reading = (struct reading){ source, source, place };
		return true;
	}
	if (load->block != node_of(t, reading->first)->block ||
	    place.offset != reading->place.offset || !places_share_base(t, &place, &reading->place))
		return false;
	reading->first = MINIMUM(reading->first, source);
	reading->last = MAXIMUM(reading->last, source);
	return true;
}

/* A store of the same struct to another place, piece by piece, does not change what is left to
 * read. */
static bool is_undisturbed(struct translator *t, const struct reading *reading, uint32_t size)
{
	const struct block *block = &t->routine->blocks.items[node_of(t, reading->first)->block];

	for (uint32_t i = state_of(t, reading->first)->position;
	     i < state_of(t, reading->last)->position; i++) {
		ir_ref ref = t->routine->effects.items[block->effects.first + i];
		const struct node *effect = node_of(t, ref);

		workshop_spend(t->shop, 1);
		if (effect->code == IR_LOAD || state_of(t, ref)->is_merged)
			continue;
		if (effect->code != IR_STORE)
			return false;
		const struct memory_place *place = &t->routine->places.items[effect->c];

		if (!places_share_base(t, place, &reading->place) ||
		    (place->offset < reading->place.offset + size &&
		     reading->place.offset < place->offset + effect->size))
			return false;
	}
	return true;
}

static struct syntax *in_header(struct translator *t, const struct memory_place *place,
                                uint32_t size)
{
	const struct managed_type *type = integer_type(t, size, true);

	if (place->kind != PLACE_RUNTIME || !managed_is_array(place->type) ||
	    place->offset != 3 * (int64_t)t->word || size < 4 || !type)
		return NULL;
	return syntax_convert(t->shop,
	                      syntax_new(t->shop, SYNTAX_LENGTH, primitive(t, TYPE_INT),
	                                 syntax_bare(value_as(t, place->base, place->type)), NULL),
	                      type);
}

static struct syntax *named_read(struct translator *t, const struct memory_place *place,
                                 uint32_t size, const struct managed_type *type)
{
	uint64_t offset;
	struct syntax *whole = place_outermost(t, place, size, &offset);
	struct syntax *part =
		whole ? struct_member(t, whole, offset, size, type) : in_header(t, place, size);

	if (part || !whole)
		return part;
	/* The low bytes of a number, or what a pointer of another type leads to */
	if (whole->type->form == HELD_INTEGER && !offset &&
	    size < managed_size(t->game, whole->type) && integer_type(t, size, false))
		return syntax_convert(t->shop, whole, integer_type(t, size, false));
	if (place->kind != PLACE_REFERENT ||
	    !type_has_code(value_type(t, place->base), TYPE_POINTER) || type->form == HELD_OBJECT ||
	    offset)
		return NULL;
	whole = syntax_new(t->shop, SYNTAX_REFERENCE, managed_pointer_to(t->game, whole->type),
	                   whole, NULL);
	return syntax_new(t->shop, SYNTAX_REFERENT, type,
	                  syntax_convert(t->shop, whole, managed_pointer_to(t->game, type)), NULL);
}

static struct syntax *raw_read(struct translator *t, const struct reading *reading,
                               const struct managed_type *type)
{
	const struct node *load = node_of(t, reading->first);
	uint64_t offset = load->number + (uint64_t)(reading->place.offset -
	                                            t->routine->places.items[load->c].offset);
	struct syntax *address = value_as(t, load->a, NULL);
	struct syntax *raw = raw_value(t, "load", type, address, raw_number(t, offset));

	raw->flags = FLAG_PURE;
	return raw;
}

struct syntax *load_as(struct translator *t, ir_ref ref, const struct managed_type *type)
{
	const struct node *node = node_of(t, ref);
	struct reading reading = { .first = IR_NONE };

	if (!add_piece(t, &reading, ref, 0) || reading.first == IR_NONE ||
	    !is_undisturbed(t, &reading, node->size))
		return NULL;
	const struct managed_type *own = node_type(node);
	struct variable *variable = rendition_find(
		t, ref, 0,
		own && own->form != HELD_STRUCT && type->form != HELD_STRUCT ? own : type);

	if (variable)
		return syntax_variable(t->shop, variable);
	struct graph_block *user = t->block;
	uint32_t user_source = t->source_block;

	t->source_block = node_of(t, reading.first)->block;
	t->block = t->blocks[t->source_block];
	struct syntax *value = named_read(t, &reading.place, node->size, type);

	if (!value && node->code != IR_JOIN &&
	    (type->form != HELD_STRUCT || reading.place.kind == PLACE_UNKNOWN))
		value = raw_read(t, &reading, type);
	t->block = user;
	t->source_block = user_source;
	if (!value)
		return NULL;
	variable = rendition_find(t, ref, 0, value->type);
	if (!variable) {
		variable = rendition_add(t, ref, 0, value->type);
		statement_add(t, reading.first,
		              syntax_assign(t->shop, syntax_variable(t->shop, variable), value));
	}
	return syntax_variable(t->shop, variable);
}
