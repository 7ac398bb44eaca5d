/*
 * src/input/ finds a game's files among whatever the user named, and maps or unpacks them. Other
 * layers use it through this header. inputs_open() lists candidates (find/), tells their formats
 * (identify/), looks into archives (container/, codec/), picks one game (choose/) and loads its
 * files. source.h says how to get a file's bytes, and mapping.h and blob.h own them.
 */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct input_options {
	const char *const *paths;
	size_t path_count;
	/* The -o keys of the same names; NULL when not given. */
	const char *binary;
	const char *metadata;
	const char *arch;
	bool no_binary;
};

struct input_file {
	const char *name; /* the path, then "!member" for each archive around the file */
	struct span bytes;
	bool is_numbered_part; /* by its name and its neighbours */
};

/* Puts the file's name before an error about its bytes, and returns false. */
bool inputs_blame(const struct input_file *file, struct error *err);

/* What follows the last folder or archive in such a name. */
struct span inputs_base_name(const char *name);

struct input_list {
	const struct input_file *files;
	size_t count;
};

struct inputs;

/* Nothing is opened by path afterwards, so the process may detach and change directory. */
bool inputs_open(const struct input_options *options, struct inputs **ret, struct error *err);
void inputs_close(struct inputs *inputs);

/* The files live as long as `inputs`. Everything below is safe under threads. */
const struct input_file *inputs_metadata(const struct inputs *inputs);
/* NULL when there is none. For a fat Mach-O file, the chosen slice. */
const struct input_file *inputs_binary(const struct inputs *inputs);
/* Where that slice starts in its file; 0 for any other binary. */
uint64_t inputs_slice_offset(const struct inputs *inputs);
/* The architectures that were passed over, one by one, and then NULL. */
const char *inputs_other_arch(const struct inputs *inputs, size_t i);
/* Such as "2021.3.4f1"; NULL when the build does not say. */
const char *inputs_unity_release(const struct inputs *inputs);

/* These are unpacked at first use. One that cannot be read is listed with no bytes. */
struct input_list inputs_resource_packs(const struct inputs *inputs); /* *-resources.dat */
struct input_list inputs_burst_manifests(const struct inputs *inputs);
struct input_list inputs_burst_libraries(const struct inputs *inputs);
/* Those beside a web build, of which some may be another build's. */
struct input_list inputs_symbol_files(const struct inputs *inputs);

/*
 * True once a mapped file was written to or cut short. Reading it never faults, but what was
 * rendered from it since cannot be trusted.
 */
bool inputs_changed(const struct inputs *inputs);
