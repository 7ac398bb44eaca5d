#include "text/index/index.h"

#include "base/threads/parallel.h"
#include "base/vector.h"
#include "text/faults.h"
#include "text/files.h"
#include "text/index/burst_text.h"
#include "text/lines.h"
#include "text/members/interop.h"

#include <stdio.h>

enum {
	SORTED_ROWS_PER_CHUNK = 2048
};

static const struct index_table *const tables[] = {
	&types_table,    &methods_table, &fields_table,   &literals_table,
	&generics_table, &refs_table,    &pinvokes_table, &callbacks_table,
	&icalls_table,   &burst_table,   &images_table,   &sizes_table,
};

uint32_t index_method_count(const struct view *view)
{
	return metadata_count(view->metadata, SECTION_METHODS);
}

static uint32_t count_chunks(const struct view *view, uint32_t table)
{
	return document_chunks(tables[table]->item_count(view), tables[table]->items_per_chunk);
}

static void write_header(struct buffer *out, uint32_t table, uint32_t chunk)
{
	if (chunk)
		return;
	buffer_text(out, tables[table]->header);
	buffer_char(out, '\n');
}

static void write_rows(struct buffer *out, const struct view *view, uint32_t table, uint32_t chunk)
{
	struct range items = document_rows(tables[table]->item_count(view),
	                                   tables[table]->items_per_chunk, chunk);

	for (uint32_t i = 0; i < items.count && !out->failed; i++)
		tables[table]->write_item(out, view, items.first + i);
}

static void render_chunk(struct buffer *out, const struct view *view, uint32_t table,
                         uint32_t chunk)
{
	write_header(out, table, chunk);
	write_rows(out, view, table, chunk);
}

struct unsorted_chunk {
	struct buffer text;
	struct faults faults;
};

/* A stable view sorts a table's rows, so it is the only case that holds a whole table in memory. */
struct sorted_table {
	const struct view *view;
	uint32_t table;
	struct unsorted_chunk *chunks;
	uint32_t chunk_count;
	VECTOR(struct span) rows;
	_Atomic uint64_t size;
	bool failed;
	pthread_mutex_t lock;
};

static void write_unsorted(struct sorted_table *sorted, uint32_t number)
{
	struct unsorted_chunk *chunk = &sorted->chunks[number];

	faults_deinit(&chunk->faults);
	chunk->text.faults = &chunk->faults;
	write_rows(&chunk->text, sorted->view, sorted->table, number);
}

/* Renders one chunk. One that passes DOCUMENT_HUGE_CHUNK is abandoned and counted at that size,
 * until render_given_up() renders it again. */
static void render_unsorted(void *context, size_t chunk)
{
	struct sorted_table *sorted = context;
	struct buffer *out = &sorted->chunks[chunk].text;

	if (sorted->size > document_size_limit(sorted->view))
		return;
	out->limit = DOCUMENT_HUGE_CHUNK;
	write_unsorted(sorted, (uint32_t)chunk);
	sorted->size += out->failed ? DOCUMENT_HUGE_CHUNK : out->size;
	if (out->failed) {
		buffer_deinit(out);
		out->failed = true;
	}
}

/* Renders the abandoned chunks one at a time. False if the table is past a limit. */
static bool render_given_up(struct sorted_table *sorted)
{
	uint64_t limit = document_size_limit(sorted->view);

	for (uint32_t chunk = 0; chunk < sorted->chunk_count && sorted->size <= limit; chunk++) {
		struct buffer *out = &sorted->chunks[chunk].text;

		if (!out->failed)
			continue;
		out->failed = false;
		write_unsorted(sorted, chunk);
		if (out->failed)
			return false;
		sorted->size = sorted->size - DOCUMENT_HUGE_CHUNK + out->size;
	}
	return sorted->size <= limit;
}

static void empty_table(struct sorted_table *sorted)
{
	for (uint32_t chunk = 0; chunk < sorted->chunk_count; chunk++) {
		buffer_deinit(&sorted->chunks[chunk].text);
		faults_deinit(&sorted->chunks[chunk].faults);
	}
	free(sorted->chunks);
	vector_deinit(&sorted->rows);
	sorted->chunks = NULL;
	sorted->chunk_count = 0;
	sorted->size = 0;
	sorted->failed = false;
}

/* When memory runs out the table stays empty, for a later reader to try again. */
static void sort_table(struct sorted_table *sorted)
{
	uint64_t failures = memory_failures();
	uint32_t count = count_chunks(sorted->view, sorted->table);

	sorted->chunks = memory_new(struct unsorted_chunk, count);
	sorted->chunk_count = sorted->chunks ? count : 0;
	parallel_for(sorted->chunk_count, render_unsorted, sorted);
	sorted->failed = !render_given_up(sorted);
	for (uint32_t chunk = 0; chunk < sorted->chunk_count; chunk++) {
		for (struct span rest = buffer_since(&sorted->chunks[chunk].text, 0);
		     rest.size && !sorted->failed;)
			sorted->failed = !vector_push(&sorted->rows, lines_take(&rest));
	}
	if (memory_failures() != failures)
		empty_table(sorted);
	if (sorted->rows.count)
		qsort(sorted->rows.items, sorted->rows.count, sizeof(struct span), lines_compare);
}

static void *create_sorted(const void *view)
{
	struct sorted_table *all = memory_new(struct sorted_table, ARRAY_SIZE(tables));

	for (uint32_t table = 0; all && table < ARRAY_SIZE(tables); table++) {
		all[table] = (struct sorted_table){ .view = view, .table = table };
		pthread_mutex_init(&all[table].lock, NULL);
	}
	return all;
}

static void destroy_sorted(void *all)
{
	for (uint32_t table = 0; table < ARRAY_SIZE(tables); table++) {
		struct sorted_table *sorted = (struct sorted_table *)all + table;
		empty_table(sorted);
		pthread_mutex_destroy(&sorted->lock);
	}
	free(all);
}

static struct lazy_kind sorted_kind = { .create = create_sorted, .destroy = destroy_sorted };

static const struct sorted_table *sorted_table_of(const struct view *view, uint32_t table)
{
	struct sorted_table *all = view_index(view, &sorted_kind);

	if (!all)
		return NULL;
	pthread_mutex_lock(&all[table].lock);
	if (!all[table].chunks && !all[table].failed)
		sort_table(&all[table]);
	bool is_sorted = all[table].chunks && !all[table].failed;
	pthread_mutex_unlock(&all[table].lock);
	return is_sorted ? &all[table] : NULL;
}

static uint32_t count_sorted_chunks(const struct view *view, uint32_t table)
{
	const struct sorted_table *sorted = sorted_table_of(view, table);

	return document_chunks(sorted ? (uint32_t)sorted->rows.count : 0, SORTED_ROWS_PER_CHUNK);
}

static void render_sorted_chunk(struct buffer *out, const struct view *view, uint32_t table,
                                uint32_t chunk)
{
	const struct sorted_table *sorted = sorted_table_of(view, table);

	if (!sorted) {
		out->failed = true;
		return;
	}
	struct range rows =
		document_rows((uint32_t)sorted->rows.count, SORTED_ROWS_PER_CHUNK, chunk);
	write_header(out, table, chunk);
	for (uint32_t i = 0; i < rows.count; i++)
		buffer_span(out, sorted->rows.items[rows.first + i]);
	/* After sorting, a fault no longer belongs to a chunk, so the first chunk reports them
	 * all. */
	for (uint32_t i = 0; chunk == 0 && i < sorted->chunk_count; i++)
		faults_add_all(out, &sorted->chunks[i].faults);
}

bool index_document(const struct view *view, uint32_t position, struct document *ret)
{
	if (position >= ARRAY_SIZE(tables))
		return false;
	*ret = (struct document){
		.argument = position,
		.chunk_count = view->stable ? count_sorted_chunks : count_chunks,
		.render = view->stable ? render_sorted_chunk : render_chunk,
	};
	snprintf(ret->name, sizeof(ret->name), "%s", tables[position]->name);
	return true;
}
