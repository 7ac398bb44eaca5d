/* A managed module that is being built, and the PE file that holds it (II.24, II.25). */
#pragma once

#include "export/dll/ecma/heaps.h"
#include "export/dll/ecma/tables.h"

enum {
	/* The RVA of the one method body, `throw null`, which is valid for every signature. */
	MODULE_THROWING_BODY = 0x2050,
	/* The index of the module's GUID, which is a hash of the file. */
	MODULE_GUID = 1,
};

/* Zeroed is empty. */
struct ecma_module {
	struct tables tables;
	struct heap names;
	struct heap blobs;
	struct buffer data;
	struct buffer resources;
};

/* Returns the RVA of the bytes, for a row of FieldRVA. */
uint32_t module_add_data(struct ecma_module *module, struct span bytes);
/* Returns their offset, for a row of ManifestResource. */
uint32_t module_add_resource(struct ecma_module *module, struct span bytes);

/* Appends the file. `runtime` is the version of the runtime that it asks for, as "v4.0.30319". */
void module_write(struct buffer *out, const struct ecma_module *module, const char *runtime);
void module_deinit(struct ecma_module *module);
