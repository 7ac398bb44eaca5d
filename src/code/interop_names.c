#include "code/interop_names.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "binary/strings.h"
#include "binary/wasm/wasm.h"
#include "code/functions/body.h"
#include "code/functions/helpers.h"
#include "code/machine/replay.h"
#include "code/machine/sites.h"
#include "code/wasm/instruction.h"
#include "code/wasm/invoke.h"

enum {
	STUB_SIZE_LIMIT = 16384,
	CALL_DEPTH_LIMIT = 8,
};

struct import {
	struct span library;
	struct span entry;
	bool is_wide; /* the library is in UTF-16 */
};

static bool read_wide(const struct binary *binary, uint64_t va, struct span *ret)
{
	struct span bytes = span_first(binary_bytes(binary, va), LIMIT_NAME_SIZE);
	size_t size = 0;

	while (span_uint(bytes, size, 2) >= ' ')
		size += 2;
	*ret = span_first(bytes, size);
	return size + 2 <= bytes.size && !span_uint(bytes, size, 2);
}

static void write_wide(struct buffer *out, struct span text)
{
	for (size_t at = 0; at < text.size; at += 2) {
		uint32_t unit = (uint32_t)span_uint(text, at, 2);
		uint32_t low = (uint32_t)span_uint(text, at + 2, 2);

		if (unit >> 10 == 0x36 && low >> 10 == 0x37) {
			unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
			at += 2;
		}
		utf8_write(out, unit);
	}
}

static bool read_names(const struct game *game, struct replay_value library,
                       struct replay_value entry, struct import *ret)
{
	ret->is_wide =
		game->binary->format == BINARY_PE &&
		(game->version >= V(23) || !binary_uint(game->binary, library.offset + 1, 1));
	return library.base == REPLAY_NUMBER && entry.base == REPLAY_NUMBER &&
	       (ret->is_wide ? read_wide : strings_read)(game->binary, library.offset,
	                                                 &ret->library) &&
	       strings_read(game->binary, entry.offset, &ret->entry) && ret->library.size &&
	       ret->entry.size;
}

/* Some releases count the terminator. */
static bool is_length(struct replay_value value, size_t length)
{
	return value.base == REPLAY_NUMBER && value.offset - length <= 1;
}

/*
 * The resolver takes a structure that starts with both names: as pointers, or in later releases
 * each with its length. A template that builds it may be left out of line, and takes the two.
 */
static bool read_resolver_call(struct replay *replay, const struct replay_call *call,
                               struct import *ret)
{
	const struct game *game = replay->game;
	unsigned width = game->binary->pointer_size;
	struct replay_value first = replay_pointer_argument(replay, call, 0);
	struct replay_value words[4];

	for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = replay_read_at_call(replay, call,
		                               replay_offset(first, (uint64_t)i * width), width);
	if (read_names(game, words[0], words[2], ret) &&
	    is_length(words[1], ret->library.size >> ret->is_wide) &&
	    is_length(words[3], ret->entry.size))
		return true;
	return (game->version < V(23) && read_names(game, words[0], words[1], ret)) ||
	       read_names(game, first, replay_pointer_argument(replay, call, 1), ret);
}

static bool find_resolved(const struct game *game, struct function stub, struct import *ret)
{
	struct replay replay = { .size_limit = STUB_SIZE_LIMIT };
	bool is_found = false;

	replay_run(&replay, game, stub, NULL, REPLAY_ALL_BLOCKS);
	for (size_t i = 0; i < replay.stores.count && !is_found; i++) {
		/* The stub keeps the resolver's answer in a static variable. */
		const struct replay_store *store = &replay.stores.items[i];
		const struct replay_call *call = replay_result_of(&replay, store->value);

		is_found = call && store->address.base == REPLAY_NUMBER &&
		           read_resolver_call(&replay, call, ret);
	}
	replay_deinit(&replay);
	return is_found;
}

static void read_stub(struct sites *sites, const struct game *game, uint32_t method)
{
	sites_find(sites, game, function_of_method(game, method), STUB_SIZE_LIMIT, ANALYSE_ALONE);
}

/* "Open" or "SystemNative_Open" for the method Open; not the runtime's own "il2cpp_free". */
static bool is_named_after(struct span symbol, struct span name)
{
	struct span prefix = span_first(symbol, symbol.size - name.size);

	return name.size && symbol.size >= name.size &&
	       span_equal(span_from(symbol, prefix.size), name) &&
	       (!prefix.size || span_ends_with(prefix, "_")) &&
	       !span_starts_with(prefix, "il2cpp_") && !span_starts_with(prefix, "mono_") &&
	       !span_starts_with(prefix, "__");
}

/*
 * Among the calls that marshal arguments, the entry is known by having the method's name. Any name
 * will do for an import that is the only call of a stub that touches nothing else, and so will
 * none: an optimiser takes the names of a WebAssembly module's imports.
 */
static bool find_linked(const struct game *game, uint32_t method, struct span *ret)
{
	struct span name = member_name(game->metadata, MEMBER_METHOD, method);
	/* Old releases of Emscripten put _ before each C name. */
	bool has_prefix = game_is_wasm(game) && wasm_numbers_by_signature(game->binary);
	struct span found = SPAN_EMPTY;
	struct sites sites = { 0 };
	bool is_sure = false;
	size_t effects = 0;

	read_stub(&sites, game, method);
	for (size_t i = 0; i < sites.found.count; i++)
		effects += sites.found.items[i].kind == SITE_CALL ||
		           sites.found.items[i].kind == SITE_LOAD;
	for (size_t i = 0; i < sites.found.count && !is_sure; i++) {
		const struct site *call = &sites.found.items[i];

		if (call->kind != SITE_CALL)
			continue;
		found = helpers_linked_name(game, call->value, sites.pic_base);
		found = span_from(found, has_prefix && span_starts_with(found, "_"));
		is_sure = is_named_after(found, name) ||
		          (effects == 1 && helpers_is_import(game, call->value, sites.pic_base));
	}
	sites_deinit(&sites);
	*ret = is_sure ? found : SPAN_EMPTY;
	return is_sure;
}

/*
 * Whether neither a WebAssembly function nor its callees call a pointer, call an import (which
 * could do that for them, or throw) or trap. Such a stub can only have its entry in the module.
 */
static bool is_self_contained(const struct binary *binary, uint32_t function, unsigned depth,
                              size_t *bytes_left)
{
	struct wasm_body body;
	struct wasm_instruction in;

	if (depth == CALL_DEPTH_LIMIT || !wasm_function_body(binary, function, &body) ||
	    body.bytes.size > *bytes_left)
		return false;
	*bytes_left -= body.bytes.size;
	struct reader code = reader_at(body.bytes, 0);

	if (!wasm_skip_locals(&code))
		return false;
	while (reader_left(&code)) {
		if (!wasm_instruction_read(&code, &in) || in.opcode == WASM_UNREACHABLE ||
		    in.opcode == WASM_CALL_INDIRECT || in.opcode == WASM_RETURN_CALL_INDIRECT)
			return false;
		if ((in.opcode == WASM_CALL || in.opcode == WASM_RETURN_CALL) &&
		    !is_self_contained(binary, (uint32_t)in.first, depth + 1, bytes_left))
			return false;
	}
	return true;
}

/*
 * A stub that asks the resolver keeps the answer in a static variable. So a WebAssembly stub that
 * reads none, and calls an import among the functions that marshal its arguments, is linked.
 */
static bool calls_import_unresolved(const struct game *game, uint32_t method)
{
	struct sites sites = { 0 };
	bool calls_import = false;
	bool reads_static = false;
	uint32_t import;

	read_stub(&sites, game, method);
	for (size_t i = 0; i < sites.found.count; i++) {
		const struct site *site = &sites.found.items[i];

		reads_static |= site->kind == SITE_LOAD;
		calls_import |= site->kind == SITE_CALL &&
		                wasm_import_behind(game->binary, (uint32_t)site->value, &import);
	}
	sites_deinit(&sites);
	return calls_import && !reads_static;
}

bool interop_names_read_import(const struct game *game, uint32_t method, struct buffer *library,
                               struct buffer *entry)
{
	struct import import;
	size_t bytes_left = STUB_SIZE_LIMIT;

	if (!game->binary)
		return false;
	struct function stub = function_of_method(game, method);

	if (find_resolved(game, stub, &import)) {
		(import.is_wide ? write_wide : buffer_span)(library, import.library);
	} else {
		if (!find_linked(game, method, &import.entry) &&
		    !(game_is_wasm(game) &&
		      (calls_import_unresolved(game, method) ||
		       is_self_contained(game->binary, stub.key, 0, &bytes_left))))
			return false;
		buffer_text(library, "__Internal");
	}
	buffer_span(entry, import.entry);
	return true;
}

/* "::Name(" or, in the first releases, "::Name" at the end. */
static bool names_method(struct span text, struct span name)
{
	size_t at = span_find(text, span_of("::"));

	if (at == SIZE_MAX)
		return false;
	text = span_from(text, at + 2);
	return span_equal(span_first(text, span_find_byte(text, '(')), name);
}

bool interop_names_read_icall(const struct game *game, uint32_t method, struct span *ret)
{
	struct span name = member_name(game->metadata, MEMBER_METHOD, method);
	struct sites sites = { 0 };
	bool is_found = false;

	read_stub(&sites, game, method);
	for (size_t i = 0; i < sites.found.count && !is_found; i++) {
		const struct site *site = &sites.found.items[i];

		is_found = site->argument_kind == ARGUMENT_NUMBER &&
		           strings_read(game->binary, site->argument, ret) &&
		           names_method(*ret, name);
	}
	sites_deinit(&sites);
	return is_found;
}
