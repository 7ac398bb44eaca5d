#include "text/index/burst_text.h"

#include "base/escape.h"
#include "game/burst/burst.h"
#include "text/faults.h"
#include "text/lines.h"
#include "text/spelling/burst_names.h"

enum {
	COLUMN_TOTAL = 8
};

static void write_library(struct buffer *out, const struct burst_entry *entry)
{
	if (entry->library)
		escape_name(out, inputs_base_name(entry->library));
}

void burst_text_write_lines(struct buffer *out, const struct view *view, uint32_t method)
{
	for (const struct burst_entry *entry = burst_of_method(view->game, method); entry;
	     entry = entry->next_of_method) {
		line_begin(out, "burst");
		buffer_text(out, entry->hash);
		if (entry->rva && !view->stable) {
			buffer_char(out, ' ');
			buffer_hex(out, entry->rva);
			buffer_char(out, ' ');
			write_library(out, entry);
		}
		line_end(out);
	}
}

/* "avx2,x64_sse2", or of those that are exported, "avx2=0x1a40,x64_sse2=0x2f80". */
static void cell_targets(struct buffer *out, const struct burst *burst,
                         const struct burst_entry *entry, bool with_addresses)
{
	size_t start = out->size;

	for (unsigned i = 0; i < burst->target_count; i++) {
		unsigned target = burst->target_order[i];
		const struct burst_variant *variant = entry->variants;
		while (variant && variant->target != target)
			variant = variant->next;
		if (!(entry->targets >> target & 1) || (with_addresses && !variant))
			continue;
		if (out->size != start)
			buffer_char(out, ',');
		buffer_text(out, burst->target_names[target]);
		if (with_addresses) {
			buffer_char(out, '=');
			buffer_hex(out, variant->rva);
		}
	}
	cell_end(out, start);
}

static void write_entry(struct buffer *out, const struct view *view, const struct burst *burst,
                        const struct burst_entry *entry)
{
	cell_word(out, entry->hash);
	size_t start = out->size;
	burst_names_write_job(out, entry->signature);
	cell_end(out, start);
	start = out->size;
	if (entry->method != NONE)
		spell_member(out, view, MEMBER_METHOD, entry->method, NULL);
	else if (entry->signature.size)
		burst_names_write_method(out, entry->signature);
	cell_end(out, start);
	cell_targets(out, burst, entry, false);
	start = out->size;
	write_library(out, entry);
	cell_end(out, start);
	cell_address(out, view, entry->rva);
	cell_path(out, view, MEMBER_METHOD, entry->method);
	if (view->stable)
		cell_none(out);
	else
		cell_targets(out, burst, entry, true);
	cells_end_row(out);
}

/* A file that cannot be read has a row, with the error where the hash would be. */
static void write_problem(struct buffer *out, const struct burst_problem *problem)
{
	size_t start = out->size;

	line_begin(out, "error");
	escape_name(out, inputs_base_name(problem->file));
	buffer_text(out, ": ");
	escape_name(out, span_of(problem->text));
	buffer_char(out, '\t');
	for (unsigned column = 1; column < COLUMN_TOTAL; column++)
		cell_none(out);
	cells_end_row(out);
	faults_add(out, start);
}

static uint32_t count_rows(const struct view *view)
{
	const struct burst *burst = burst_of(view->game);

	return burst ? (uint32_t)(burst->entries.count + burst->problems.count) : 0;
}

static void write_row(struct buffer *out, const struct view *view, uint32_t row)
{
	const struct burst *burst = burst_of(view->game);

	if (row < burst->entries.count)
		write_entry(out, view, burst, &burst->entries.items[row]);
	else
		write_problem(out, &burst->problems.items[row - burst->entries.count]);
}

const struct index_table burst_table = {
	"burst.tsv", "hash\tjob\tmethod\ttargets\tlibrary\trva\tpath\tvariants",
	count_rows,  write_row,
	256,
};
