/* The name, version and key of the stub's own assembly, and of those that it refers to. */
#include "export/dll/stub.h"
#include "metadata/blob.h"

enum {
	ASSEMBLY_HAS_KEY = 1,
	ASSEMBLY_KINDS = 0x300, /* retargetable, and Windows Runtime */
	HASH_SHA1 = 0x8004,
	KEY_HEADER_SIZE = 12, /* its last word is the size of the rest */
	KEY_SIZE_LIMIT = 4096,
};

/* Old versions store the key as the text of a C string: "\x0\x24\x0". */
static void decode_quoted(struct buffer *out, struct span text)
{
	uint64_t byte;

	text = span_first(span_from(text, 1), text.size - 2);
	while (span_starts_with(text, "\\x")) {
		text = span_from(text, 2);
		struct span digits = span_first(text, span_find_byte(text, '\\'));
		if (!span_to_uint(digits, 16, &byte))
			return;
		ecma_uint(out, byte, 1);
		text = span_from(text, digits.size);
	}
}

/* False if there is none. A compiler refuses an assembly whose key is malformed. */
static bool read_public_key(struct buffer *out, const struct metadata *metadata, uint32_t assembly)
{
	uint32_t index = metadata_cell(metadata, COL_ASSEMBLY_PUBLIC_KEY, assembly);
	struct reader reader = reader_at(metadata_heap_from(metadata, SECTION_STRINGS, index), 0);
	struct span text;

	if (span_is_zero(metadata_cell_bytes(metadata, COL_ASSEMBLY_KEY_TOKEN, assembly)))
		return false;
	if (span_starts_with(reader.span, "\"") &&
	    span_cstring(reader.span, 4 * (size_t)KEY_SIZE_LIMIT, &text)) {
		decode_quoted(out, text);
	} else {
		uint32_t size = blob_unsigned(&reader);
		buffer_span(out, reader_bytes(&reader, MINIMUM(size, KEY_SIZE_LIMIT)));
	}
	return out->size > KEY_HEADER_SIZE && span_uint(buffer_since(out, 0), KEY_HEADER_SIZE - 4,
	                                                4) == out->size - KEY_HEADER_SIZE;
}

bool stub_has_public_key(const struct metadata *metadata, uint32_t assembly)
{
	BUFFER_LOCAL(key, 512);

	return read_public_key(&key, metadata, assembly);
}

/* What the rows of Assembly and AssemblyRef share. */
struct identity {
	uint16_t version[4];
	uint32_t flags;
	uint32_t name;
	uint32_t culture;
};

static struct identity identity_of(struct stub *stub, uint32_t assembly)
{
	struct identity identity = {
		.flags = metadata_cell(stub->metadata, COL_ASSEMBLY_FLAGS, assembly) &
		         ASSEMBLY_KINDS,
		.name = stub_name(stub, COL_ASSEMBLY_NAME, assembly),
	};
	struct span culture;

	if (metadata_string(stub->metadata, COL_ASSEMBLY_CULTURE, assembly, &culture))
		identity.culture = heap_name(&stub->module.names, culture);
	for (unsigned i = 0; i < ARRAY_SIZE(identity.version); i++)
		identity.version[i] =
			(uint16_t)metadata_cell(stub->metadata, COL_ASSEMBLY_MAJOR + i, assembly);
	return identity;
}

void stub_add_identity(struct stub *stub, uint32_t assembly)
{
	BUFFER_LOCAL(key, 512);
	struct identity own = identity_of(stub, assembly);

	if (read_public_key(&key, stub->metadata, assembly))
		own.flags |= ASSEMBLY_HAS_KEY;
	else
		key.size = 0;
	stub_row(stub, TABLE_ASSEMBLY, HASH_SHA1, own.version[0], own.version[1], own.version[2],
	         own.version[3], own.flags, stub_blob(stub, &key), own.name, own.culture);
}

uint32_t stub_image_token(struct stub *stub, uint32_t image)
{
	uint32_t assembly = metadata_cell(stub->metadata, COL_IMAGE_ASSEMBLY, image);
	uint32_t token = stub_find(stub, TABLE_ASSEMBLY_REF, image);
	struct span key_token = SPAN_EMPTY;

	if (token || stub->image == stub->core.image)
		return token;
	struct identity other = identity_of(stub, assembly);
	if (stub_has_public_key(stub->metadata, assembly))
		key_token = metadata_cell_bytes(stub->metadata, COL_ASSEMBLY_KEY_TOKEN, assembly);
	token = stub_row(stub, TABLE_ASSEMBLY_REF, other.version[0], other.version[1],
	                 other.version[2], other.version[3], other.flags,
	                 heap_blob(&stub->module.blobs, key_token), other.name, other.culture, 0);
	return stub_keep(stub, image, token);
}
