#include "render.h"

#include "base/utf8.h"
#include "fuzz.h"
#include "game/functions/function_index.h"
#include "game/runtime/usage_slots.h"
#include "tree/branch.h"
#include "tree/content.h"

#include <sched.h>

enum {
	ADDRESSES_TRIED = 24
};

/* Starting threads would take longer than rendering a tiny game. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores)
{
	(void)process;
	CPU_ZERO_S(size, cores);
	CPU_SET_S(0, size, cores);
	return 0;
}

/* AddressSanitizer fills new memory with 0xbe, so text that was never written fails here too. */
__attribute__((no_sanitize("coverage", "address", "undefined"))) static void
require_text(struct span text)
{
	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = text.data[i];
		if ((byte >= ' ' && byte < 0x7f) || byte == '\n' || byte == '\t')
			continue;
		struct span rest = span_from(text, i);
		uint32_t character = utf8_take(&rest);
		fuzz_require(character != UTF8_INVALID && !utf8_is_control(character) &&
		             !utf8_is_surrogate(character));
		i = text.size - rest.size - 1;
	}
}

static void render_file(struct buffer *out, const struct view *view, struct tree_node file,
                        bool is_text)
{
	struct content content = content_of(view, file);

	for (uint32_t chunk = 0; chunk < content.chunk_count; chunk++) {
		out->size = 0;
		content_render(out, &content, chunk, NULL);
		fuzz_require(!out->failed);
		if (is_text)
			require_text(buffer_since(out, 0));
	}
	if (node_ops(file)->format == NODE_TEXT)
		fuzz_require(!out->size || out->data[out->size - 1] == '\n');
}

static void render_directory(struct buffer *out, const struct view *view,
                             struct tree_node directory)
{
	uint32_t end = node_count(view, directory);
	struct tree_node child, found;

	for (uint32_t position = 0; node_next(view, directory, &position, end, &child);) {
		out->size = 0;
		node_write_name(out, view, child);
		struct span name = buffer_since(out, 0);
		require_text(name);
		fuzz_require(name.size && name.size < NODE_NAME_SIZE && name.data[0] != '.' &&
		             span_find_byte(name, '/') == SIZE_MAX);
		fuzz_require(node_find(view, directory, name, &found) && node_equal(found, child));
		fuzz_require(node_equal(node_parent(view, child), directory));
		if (node_ops(child)->format == NODE_DIRECTORY)
			render_directory(out, view, child);
		else
			render_file(out, view, child,
			            node_ops(child)->format != NODE_BYTES &&
			                    !span_ends_with(name, ".elf") &&
			                    !span_ends_with(name, ".dll"));
	}
}

/* The number is tried as each kind of address. */
static void look_up(struct buffer *out, const struct view *view, struct tree_node top,
                    uint64_t number)
{
	struct tree_node finder, file;

	for (uint32_t position = 0;
	     node_next(view, top, &position, node_count(view, top), &finder);) {
		out->size = 0;
		top.branch->finders[finder.key].write_name(out, view, number);
		if (node_find(view, finder, buffer_since(out, 0), &file))
			render_file(out, view, file, true);
	}
}

static void look_up_addresses(struct buffer *out, const struct view *view, struct tree_node top)
{
	const struct game *game = view->game;
	struct function_entries all = function_index_all(game);
	struct body body;

	for (size_t i = 0; i < all.count; i += all.count / ADDRESSES_TRIED + 1) {
		uint32_t key = function_entry_at(all, i).key;
		look_up(out, view, top, key + i % 2 * 5);
		if (function_body(game, key, &body))
			look_up(out, view, top, body.offset + body.bytes.size - 1);
	}
	for (size_t i = 0; i < MINIMUM(usage_slots_count(game), ADDRESSES_TRIED); i++)
		look_up(out, view, top, usage_slots_at(game, i).va + i % 2);
}

static void render_view(const struct view *view)
{
	BUFFER_LOCAL(out, 1);

	for (uint32_t i = 0; i < branch_count(); i++) {
		const struct branch *branch = branch_at(i);
		if (!branch_is_present(branch, view) || branch_unsupported_reason(branch, view))
			continue;
		if (branch->finders && view->game->binary)
			look_up_addresses(&out, view, branch_top(branch));
		else if (i == 0 || !branch->walked)
			render_directory(&out, view, branch_top(branch));
	}
}

void render_game(const struct input_file *metadata, const struct input_file *binary, bool stable)
{
	struct game *game;
	struct error err;
	struct view view;

	if (!game_open_files(metadata, binary, &(struct game_options){ 0 }, &game, &err)) {
		bool asks_for_base =
			err.kind == ERROR_USAGE && strstr(err.text, "give it with -o base=");

		fuzz_require((err.kind >= ERROR_NO_GAME || asks_for_base) &&
		             !strchr(err.text, '\n'));
		return;
	}
	fuzz_require(view_init(&view, game, stable));
	render_view(&view);
	view_deinit(&view);
	game_close(game);
}
