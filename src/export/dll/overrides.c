/*
 * Explicit overrides (MethodImpl). IL2CPP keeps only their effect, the vtable. A method that fills
 * a slot which its name and access would not give it must have had such a row.
 */
#include "export/dll/stub.h"
#include "game/types/vtable.h"

struct overrider {
	struct stub *stub;
	const struct ancestry *ancestry;
	uint32_t definition;
	struct range vtable;
};

/* The method in a slot if the type itself declares it, else NONE. */
static uint32_t own_method(const struct overrider *overrider, uint64_t slot)
{
	const struct game *game = overrider->stub->game;
	struct spec entry;

	if (slot >= overrider->vtable.count ||
	    !vtable_method(game, overrider->vtable.first + (uint32_t)slot, &entry) ||
	    member_owner(game->metadata, MEMBER_METHOD, entry.method) != overrider->definition)
		return NONE;
	return entry.method;
}

static bool have_same_name(const struct metadata *metadata, uint32_t a, uint32_t b)
{
	return span_equal(member_name(metadata, MEMBER_METHOD, a),
	                  member_name(metadata, MEMBER_METHOD, b));
}

static void add_row(const struct overrider *overrider, uint32_t method, uint32_t owner,
                    uint32_t overridden)
{
	struct stub *stub = overrider->stub;
	uint32_t declaration = stub_method_token(stub, owner, overridden);

	if (declaration)
		stub_row(stub, TABLE_METHOD_IMPL, stub_own_type(stub, overrider->definition),
		         stub_own_method(stub, method), declaration);
}

static bool implements_explicitly(const struct metadata *metadata, uint32_t method,
                                  uint32_t declared)
{
	uint32_t flags = metadata_cell(metadata, COL_METHOD_FLAGS, method);

	/* An override inherits the interface slots of the method that it overrides. */
	if (!(flags & METHOD_NEW_SLOT) && (flags & ACCESS_MASK) != ACCESS_PRIVATE)
		return false;
	return (flags & ACCESS_MASK) != ACCESS_PUBLIC ||
	       !have_same_name(metadata, method, declared);
}

static void add_for_interfaces(const struct overrider *overrider)
{
	struct stub *stub = overrider->stub;
	const struct metadata *metadata = stub->metadata;
	/* In a sound type the interfaces' methods fit in the vtable, so it bounds the work. */
	uint64_t steps = 4 * (uint64_t)overrider->vtable.count;
	struct range rows;

	vtable_interfaces(stub->game, overrider->definition, &rows);
	for (uint32_t row = rows.first; row - rows.first < rows.count; row++) {
		struct type interface = type_in_cell(stub->game, COL_INTERFACE_OFFSET_TYPE, row);
		uint32_t definition = type_definition(stub->game, interface);
		uint64_t first = metadata_cell(metadata, COL_INTERFACE_OFFSET_SLOT, row);

		for (uint32_t slot = 0;
		     steps && slot < member_count(metadata, MEMBER_METHOD, definition); slot++) {
			uint32_t declared = vtable_declared(stub->game, definition, slot);
			if (declared == NONE)
				break;
			steps--;
			uint32_t method = own_method(overrider, first + slot);
			if (method != NONE && implements_explicitly(metadata, method, declared))
				add_row(overrider, method, stub_type_token(stub, interface, NULL),
				        declared);
		}
	}
}

/* C# names the method that a destructor overrides, although the name alone would do. */
static void add_for_destructor(const struct overrider *overrider, uint32_t method, uint32_t slot)
{
	struct stub *stub = overrider->stub;
	uint32_t finalizer = vtable_declared(stub->game, stub->core.object, slot);

	if (finalizer != NONE && have_same_name(stub->metadata, method, finalizer))
		add_row(overrider, method, stub_definition_token(stub, stub->core.object),
		        finalizer);
}

/* An override with a covariant result has a slot of its own, and an obfuscated one another name. */
static void add_for_base(const struct overrider *overrider, uint32_t method, uint32_t slot)
{
	struct stub *stub = overrider->stub;
	const struct metadata *metadata = stub->metadata;

	for (unsigned i = 1; i < overrider->ancestry->count; i++) {
		const struct ancestor *base = &overrider->ancestry->items[i];
		uint32_t declared = vtable_declared(stub->game, base->definition, slot);

		if (declared == NONE)
			continue;
		/* A final method has a slot only because it implements an interface. */
		if (metadata_cell(metadata, COL_METHOD_FLAGS, declared) & METHOD_FINAL)
			return;
		if (metadata_cell(metadata, COL_METHOD_SLOT, method) != slot ||
		    !have_same_name(metadata, method, declared))
			add_row(overrider, method,
			        stub_type_token(stub, base->type, base->context.outer), declared);
		else if (span_is(member_name(metadata, MEMBER_METHOD, method), "Finalize"))
			add_for_destructor(overrider, method, slot);
		return;
	}
}

void stub_add_overrides(struct stub *stub, const struct ancestry *ancestry)
{
	struct overrider overrider = { stub, ancestry, ancestry->items[0].definition, { 0 } };

	vtable_rows(stub->game, overrider.definition, &overrider.vtable);
	add_for_interfaces(&overrider);
	for (uint32_t slot = 0; slot < overrider.vtable.count; slot++) {
		uint32_t method = own_method(&overrider, slot);

		if (method != NONE)
			add_for_base(&overrider, method, slot);
	}
}
