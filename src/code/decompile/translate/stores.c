/*
 * Stores. A compiler writes neighbouring fields at once and a struct in pieces. So the stores that
 * follow each other to one object are taken together, and cut again where its fields end.
 */
#include "code/decompile/translate/translator.h"

enum {
	GROUP_LIMIT = 32
};

struct piece {
	ir_ref store;
	int64_t offset;
	uint32_t size;
	ir_ref value;
};

/* Stores that do not overlap, by offset. All happen at the last one's place. */
struct group {
	struct memory_place place;
	struct piece pieces[GROUP_LIMIT];
	unsigned count;
	ir_ref last;
};

static bool overlaps(const struct group *group, int64_t offset, uint32_t size)
{
	for (unsigned i = 0; i < group->count; i++)
		if (group->pieces[i].offset < offset + size &&
		    offset < group->pieces[i].offset + group->pieces[i].size)
			return true;
	return false;
}

static void add_piece(struct translator *t, struct group *group, struct piece piece)
{
	unsigned at = group->count++;

	for (; at && group->pieces[at - 1].offset > piece.offset; at--)
		group->pieces[at] = group->pieces[at - 1];
	group->pieces[at] = piece;
	group->last = piece.store;
	state_of(t, piece.store)->is_merged = true;
}

static void add_store(struct translator *t, struct group *group, ir_ref store)
{
	const struct node *node = node_of(t, store);

	add_piece(t, group,
	          (struct piece){ store, t->routine->places.items[node->c].offset, node->size,
	                          node->b });
}

/* Whether both touch one field or element of the place. */
static bool share_member(struct translator *t, const struct group *group,
                         const struct memory_place *place, uint32_t size)
{
	int64_t first = place->offset;
	int64_t end = place->offset + size;
	int64_t stride = managed_size(t->game, place->type);

	if (place->kind == PLACE_ELEMENT || place->kind == PLACE_REFERENT) {
		if (!stride)
			return false;
		first -= (first % stride + stride) % stride;
		end += ((-end) % stride + stride) % stride;
	} else {
		const struct managed_field *low = managed_field_at(
			t->game, place->type, place_storage(place), (uint64_t)first, 1);
		const struct managed_field *high = managed_field_at(
			t->game, place->type, place_storage(place), (uint64_t)end - 1, 1);

		first = low ? low->offset : first;
		end = high ? (int64_t)high->offset + high->size : end;
	}
	return overlaps(group, first, (uint32_t)(end - first));
}

/* A load lets the group go on if it reads another part of the place, or is the next piece of a
 * copy. */
static bool lets_pass(struct translator *t, const struct group *group, const struct node *load)
{
	const struct memory_place *place = &t->routine->places.items[load->c];

	if (places_share_base(t, place, &group->place))
		return !overlaps(group, place->offset, load->size);
	if (place->kind == PLACE_RUNTIME)
		return true;
	/* Two objects of one type have each field at one offset. */
	if (place->kind >= PLACE_OBJECT && place->kind <= PLACE_THREAD &&
	    group->place.kind <= PLACE_THREAD)
		return place->kind != group->place.kind ||
		       !overlaps(group, place->offset, load->size);
	const struct node *before = node_of(t, node_of(t, group->last)->b);

	before = before->code == IR_SLICE ? node_of(t, before->a) : before;
	return before->code == IR_LOAD &&
	       places_share_base(t, place, &t->routine->places.items[before->c]) &&
	       place->offset != t->routine->places.items[before->c].offset;
}

/* A run of bytes is cleared with a few wide stores, of which the last may overlap another. */
static bool add_overlapping_zeros(struct translator *t, struct group *group, ir_ref store)
{
	const struct node *node = node_of(t, store);
	int64_t first = t->routine->places.items[node->c].offset;
	int64_t end = first + node->size;

	for (unsigned i = 0; i < group->count; i++) {
		const struct piece *piece = &group->pieces[i];

		if (piece->offset >= end || first >= piece->offset + piece->size)
			continue;
		if (!value_is_zero(t, piece->value) || !value_is_zero(t, node->b))
			return false;
		if (piece->offset <= first)
			first = piece->offset + piece->size;
		else if (piece->offset + piece->size >= end)
			end = piece->offset;
		else
			return false;
	}
	if (first < end)
		add_piece(t, group,
		          (struct piece){ store, first, (uint32_t)(end - first),
		                          slice_of(t, node->b, 0, (uint32_t)(end - first)) });
	return first < end;
}

static void gather(struct translator *t, struct group *group, const struct block *block,
                   uint32_t position)
{
	for (uint32_t i = position + 1;
	     i < block->effects.count && i < position + 2 * GROUP_LIMIT &&
	     group->count < GROUP_LIMIT;
	     i++) {
		ir_ref ref = t->routine->effects.items[block->effects.first + i];
		const struct node *node = node_of(t, ref);

		if (node->code == IR_LOAD && lets_pass(t, group, node))
			continue;
		if (node->code != IR_STORE)
			return;
		const struct memory_place *place = &t->routine->places.items[node->c];

		if (state_of(t, ref)->is_merged || state_of(t, ref)->is_done)
			continue;
		if (!places_share_base(t, place, &group->place))
			return;
		if (overlaps(group, place->offset, node->size)) {
			if (!add_overlapping_zeros(t, group, ref))
				return;
			continue;
		}
		/* One to another field of the same object may come first: no code sees the order.
		 */
		if (share_member(t, group, place, node->size))
			add_store(t, group, ref);
	}
}

/* The value of these bytes; IR_NONE unless all are stored. */
static ir_ref stored_at(struct translator *t, const struct group *group, int64_t offset,
                        uint32_t size)
{
	ir_ref value = IR_NONE;
	int64_t at = offset;

	for (unsigned i = 0; i < group->count && at < offset + size; i++) {
		const struct piece *piece = &group->pieces[i];
		int64_t end = MINIMUM(piece->offset + piece->size, offset + size);

		if (end <= at)
			continue;
		if (piece->offset > at)
			return IR_NONE;
		ir_ref part = slice_of(t, piece->value, (uint64_t)(at - piece->offset),
		                       (uint32_t)(end - at));

		value = value == IR_NONE ? part : analysis_join(t->analysis, value, part);
		at = end;
	}
	return at == offset + size ? value : IR_NONE;
}

static void assign_raw(struct translator *t, const struct group *group, int64_t offset,
                       uint32_t size)
{
	for (unsigned i = 0; i < group->count; i++) {
		const struct piece *piece = &group->pieces[i];
		const struct node *store = node_of(t, piece->store);
		int64_t first = MAXIMUM(offset, piece->offset);
		int64_t end = MINIMUM(offset + size, piece->offset + piece->size);

		if (first >= end)
			continue;
		uint64_t distance = store->number +
		                    (uint64_t)(first - t->routine->places.items[store->c].offset);
		struct syntax *value =
			value_as(t,
		                 slice_of(t, piece->value, (uint64_t)(first - piece->offset),
		                          (uint32_t)(end - first)),
		                 NULL);
		struct syntax *pointer =
			managed_size(t->game, value->type) == end - first
				? pointer_at(t, store->a, (int64_t)distance, value->type)
				: NULL;
		struct syntax *statement =
			pointer ? syntax_assign(t->shop, referent_of(t, pointer), value)
				: raw_value(t, "store", NULL, value_as(t, store->a, NULL),
		                            raw_number(t, distance));

		if (!pointer)
			syntax_append(statement, value);
		statement_add(t, group->last, statement);
	}
}

/* False for a fixed buffer, which declares only its first element, and where fields overlap. */
static bool has_fields_for(struct translator *t, const struct group *group,
                           const struct managed_type *type)
{
	const struct managed_layout *layout = managed_layout_of(t->game, type, STORAGE_INSTANCE);

	return layout && !(layout->has_overlaps && group->count == 1) &&
	       layout->size < (uint64_t)layout->end + MAXIMUM(layout->alignment, 1);
}

/* `member` lies at `offset` of the group's place. */
static void assign_member(struct translator *t, const struct group *group, struct syntax *member,
                          int64_t offset)
{
	uint32_t size = managed_size(t->game, member->type);
	ir_ref value = stored_at(t, group, offset, size ? size : t->word);
	const struct managed_field *field;

	if (value != IR_NONE) {
		statement_add(t, group->last,
		              syntax_assign(t->shop, member, value_as(t, value, member->type)));
		return;
	}
	if (member->type->form != HELD_STRUCT || !has_fields_for(t, group, member->type)) {
		struct syntax *part =
			group->count == 1 && group->pieces[0].offset >= offset
				? struct_member(t, member,
		                                (uint64_t)(group->pieces[0].offset - offset),
		                                group->pieces[0].size, NULL)
				: NULL;

		if (part)
			statement_add(
				t, group->last,
				syntax_assign(t->shop, part,
			                      value_as(t, group->pieces[0].value, part->type)));
		else
			assign_raw(t, group, offset, MAXIMUM(size, 1));
		return;
	}
	workshop_enter(t->shop);
	for (uint64_t at = 0;
	     (field = managed_field_from(t->game, member->type, STORAGE_INSTANCE, at, 1));
	     at = (uint64_t)field->offset + field->size)
		if (overlaps(group, offset + field->offset, field->size))
			assign_member(t, group,
			              syntax_field(t->shop, syntax_copy(t->shop, member), field),
			              offset + field->offset);
	workshop_leave(t->shop);
}

/* The start of the next field, where `at` is padding. */
static int64_t after_padding(struct translator *t, const struct memory_place *place, int64_t at,
                             int64_t end)
{
	if (place->kind < PLACE_OBJECT || place->kind > PLACE_THREAD || place->index != IR_NONE ||
	    at < 0 || place->type->code == TYPE_STRING)
		return at;
	const struct managed_field *next =
		managed_field_from(t->game, place->type, place_storage(place), (uint64_t)at, 1);

	return next ? MINIMUM(MAXIMUM(at, (int64_t)next->offset), end) : end;
}

static void assign_group(struct translator *t, const struct group *group)
{
	int64_t start = group->pieces[0].offset;
	int64_t end = group->pieces[group->count - 1].offset + group->pieces[group->count - 1].size;
	struct memory_place place = group->place;

	for (place.offset = start; place.offset < end;
	     place.offset = after_padding(t, &place, place.offset, end)) {
		uint64_t within;
		struct syntax *member = place_outermost(t, &place, 1, &within);
		uint32_t size = member ? managed_size(t->game, member->type) : 0;

		workshop_spend(t->shop, 1);
		if (!member || (!size && end - start != t->word)) {
			assign_raw(t, group, place.offset, (uint32_t)(end - place.offset));
			return;
		}
		place.offset -= (int64_t)within;
		if (overlaps(group, place.offset, MAXIMUM(size, 1)))
			assign_member(t, group, member, place.offset);
		place.offset += size ? size : t->word;
	}
}

void store_translate(struct translator *t, const struct block *block, uint32_t position)
{
	ir_ref store = t->routine->effects.items[block->effects.first + position];
	struct group group = { .place = t->routine->places.items[node_of(t, store)->c] };

	if (state_of(t, store)->is_merged || state_of(t, store)->is_done ||
	    delegate_translate_stores(t, block, position))
		return;
	add_store(t, &group, store);
	if (group.place.kind >= PLACE_OBJECT && group.place.kind <= PLACE_REFERENT)
		gather(t, &group, block, position);
	state_of(t, group.last)->is_merged = false;
	assign_group(t, &group);
	state_of(t, group.last)->is_done = true;
}
