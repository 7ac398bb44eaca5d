#include "command/keys.h"

#include <stdlib.h>

enum key_type {
	KEY_FLAG,
	KEY_TEXT,
	KEY_OCTAL = 8, /* numbers, by their base */
	KEY_DECIMAL = 10,
	KEY_HEX = 16,
};

struct key {
	const char *name;
	enum key_type type;
	size_t offset;
};

#define FIELD(member) offsetof(struct options, member)

static const struct key keys[] = {
	{ "binary", KEY_TEXT, FIELD(game.input.binary) },
	{ "metadata", KEY_TEXT, FIELD(game.input.metadata) },
	{ "arch", KEY_TEXT, FIELD(game.input.arch) },
	{ "nobinary", KEY_FLAG, FIELD(game.input.no_binary) },
	{ "base", KEY_HEX, FIELD(game.binary.base) },
	{ "version", KEY_TEXT, FIELD(game.version) },
	{ "coderegistration", KEY_HEX, FIELD(game.code_registration) },
	{ "metadataregistration", KEY_HEX, FIELD(game.metadata_registration) },
	{ "stable", KEY_FLAG, FIELD(stable) },
	{ "quiet", KEY_FLAG, FIELD(quiet) },
	{ "debug", KEY_FLAG, FIELD(mount.debug) },
	{ "uid", KEY_DECIMAL, FIELD(mount.uid) },
	{ "gid", KEY_DECIMAL, FIELD(mount.gid) },
	{ "umask", KEY_OCTAL, FIELD(mount.umask) },
	{ "max_threads", KEY_DECIMAL, FIELD(mount.max_threads) },
};

/* libfuse gets these too, but they work only if the filesystem does its part. */
static const struct key shared_keys[] = {
	{ "max_read", KEY_DECIMAL, FIELD(mount.max_read) },
	{ "auto_unmount", KEY_FLAG, FIELD(mount.auto_unmount) },
};

/* Keys that are meant for mount(8), that hold for every mount anyway, or that tune libfuse's own
 * loop, which is not used. */
static const char *const ignored_keys[] = {
	"ro",      "rw",       "defaults", "auto",       "noauto",       "user",
	"nouser",  "users",    "owner",    "group",      "nofail",       "_netdev",
	"comment", "relatime", "clone_fd", "auto_cache", "kernel_cache", "max_idle_threads",
};

static bool is_ignored(struct span name)
{
	for (size_t i = 0; i < ARRAY_SIZE(ignored_keys); i++)
		if (span_is(name, ignored_keys[i]))
			return true;
	return name.size == 0 || span_starts_with(name, "x-") || span_starts_with(name, "X-");
}

static const char *base_name(enum key_type type)
{
	if (type == KEY_HEX)
		return "a hexadecimal";
	return type == KEY_OCTAL ? "an octal" : "a decimal";
}

static bool set_number(const struct key *key, struct span value, uint64_t *ret, struct error *err)
{
	bool is_hex = key->type == KEY_HEX;

	if (is_hex && span_equal_ignoring_case(span_first(value, 2), span_of("0x")))
		value = span_from(value, 2);
	bool valid = span_to_uint(value, is_hex ? 16 : 10, ret) && (is_hex || *ret < UINT32_MAX);
	if (valid && key->type == KEY_OCTAL) {
		char *end;
		*ret = strtoull((const char *)value.data, &end, 8);
		valid = !*end;
	}
	return valid || error_set(err, ERROR_USAGE, "-o %s: needs %s number", key->name,
	                          base_name(key->type));
}

/* `value` is NULL without "=". */
static bool set_key(struct options *options, const struct key *key, const char *value,
                    struct error *err)
{
	void *field = (char *)options + key->offset;

	if (key->type == KEY_FLAG) {
		*(bool *)field = true;
		return !value || error_set(err, ERROR_USAGE, "-o %s: takes no value", key->name);
	}
	if (!value || !value[0])
		return error_set(err, ERROR_USAGE, "-o %s: needs a value", key->name);
	if (key->type == KEY_TEXT) {
		*(const char **)field = value;
		return true;
	}
	options->game.binary.has_base |= field == &options->game.binary.base;
	return set_number(key, span_of(value), field, err);
}

static void remove_escapes(char *text)
{
	char *out = text;

	for (; *text; text++)
		*out++ = *(text[0] == '\\' && text[1] ? ++text : text);
	*out = '\0';
}

static const struct key *find_key(const struct key *table, size_t count, struct span name)
{
	for (size_t i = 0; i < count; i++)
		if (span_is(name, table[i].name))
			return &table[i];
	return NULL;
}

static bool take_key(struct options *options, const struct key *key, struct span item,
                     struct error *err)
{
	size_t name_size = strlen(key->name);

	if (name_size == item.size)
		return set_key(options, key, NULL, err);
	char *value = arena_copy(&options->strings, span_from(item, name_size + 1));
	if (!value)
		return error_no_memory(err);
	remove_escapes(value);
	return set_key(options, key, value, err);
}

static bool parse_key(struct options *options, struct span item, struct error *err)
{
	struct span name = span_first(item, span_find_byte(item, '='));
	const struct key *own = find_key(keys, ARRAY_SIZE(keys), name);
	const struct key *shared = find_key(shared_keys, ARRAY_SIZE(shared_keys), name);

	if (own)
		return take_key(options, own, item, err);
	if (shared && !take_key(options, shared, item, err))
		return false;
	if (!is_ignored(name)) {
		buffer_span(&options->mount.others, item);
		buffer_char(&options->mount.others, ',');
	}
	return !options->mount.others.failed || error_no_memory(err);
}

bool keys_parse(struct options *options, const char *list, struct error *err)
{
	for (struct span rest = span_of(list); rest.size;) {
		size_t size = 0;
		while (size < rest.size && rest.data[size] != ',')
			size += rest.data[size] == '\\' ? 2 : 1;
		if (!parse_key(options, span_first(rest, size), err))
			return false;
		rest = span_from(rest, size + 1);
	}
	return true;
}
