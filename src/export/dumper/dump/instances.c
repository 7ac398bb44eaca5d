#include "base/hash.h"
#include "base/threads/parallel.h"
#include "export/dumper/dump/dump.h"
#include "export/dumper/labels.h"
#include "export/dumper/quoting.h"
#include "text/document.h"

enum {
	METHODS_PER_JOB = 1024
};

struct grouping {
	const struct game *game;
	const struct dumper_walk *walk;
	uint32_t *grouped;
};

struct grouper {
	struct map groups; /* by address: its number, in order of appearance */
	uint32_t *tally;   /* the group of each row, then where each group goes next */
};

static void group_rows(const struct grouping *job, struct grouper *grouper, struct range rows)
{
	const struct walk_instance *from = job->walk->instances + rows.first;

	uint32_t *group_of = grouper->tally;
	uint32_t *next = group_of + rows.count;
	memset(next, 0, ((size_t)rows.count + 1) * sizeof(*next));
	map_clear(&grouper->groups);
	for (uint32_t i = 0; i < rows.count; i++) {
		uint32_t *group = map_slot(&grouper->groups, from[i].rva);
		if (!group)
			return;
		if (*group == MAP_ABSENT)
			*group = (uint32_t)grouper->groups.count - 1;
		group_of[i] = *group;
		next[*group + 1]++;
	}
	for (size_t group = 1; group < grouper->groups.count; group++)
		next[group] += next[group - 1];
	for (uint32_t i = 0; i < rows.count; i++)
		job->grouped[rows.first + next[group_of[i]]++] = rows.first + i;
}

static void group_methods(void *context, size_t number)
{
	const struct grouping *job = context;
	struct range methods = document_rows(metadata_count(job->game->metadata, SECTION_METHODS),
	                                     METHODS_PER_JOB, (uint32_t)number);
	size_t instances = groups_start(job->walk->by_method, methods.first + methods.count) -
	                   groups_start(job->walk->by_method, methods.first);
	struct grouper grouper = { .tally = memory_resize(NULL, 2 * instances + 1,
		                                          sizeof(uint32_t)) };

	for (uint32_t i = 0; grouper.tally && i < methods.count; i++) {
		struct range rows = walk_instances(job->walk, methods.first + i);
		if (rows.count)
			group_rows(job, &grouper, rows);
	}
	map_deinit(&grouper.groups);
	free(grouper.tally);
}

/* Positions in walk->instances. Within a method, those that share code come together. */
static void *create_grouped(const void *owner)
{
	const struct view *view = owner;
	struct grouping job = { view->game, walk_of(view),
		                memory_new(uint32_t, instance_count(view->game)) };

	if (job.walk && job.grouped)
		parallel_for(document_chunks(metadata_count(view->metadata, SECTION_METHODS),
		                             METHODS_PER_JOB),
		             group_methods, &job);
	return job.grouped;
}

static struct lazy_kind grouped_kind = { .create = create_grouped, .destroy = free };

static void write_arguments(struct dump *dump, uint32_t inst, struct buffer *scratch)
{
	size_t start = dump->out->size;

	buffer_span(dump->out, labels_of_inst(dump->view, inst, scratch));
	quoting_guard_names(dump->out, start);
}

void dump_instances(struct dump *dump, const struct dumper_walk *walk, const struct step *step)
{
	const uint32_t *rows = view_index(dump->view, &grouped_kind);
	struct buffer *out = dump->out;
	BUFFER_LOCAL(names, 256);
	BUFFER_LOCAL(scratch, 256);

	if (!rows)
		return;
	spell_definition_name(&names, dump->view, step->definition, SPELL_SHORT);
	quoting_guard_names(&names, 0);
	size_t owner_size = names.size;
	buffer_char(&names, '.');
	spell_name(&names, dump->view, COL_METHOD_NAME, step->method);
	quoting_guard_names(&names, owner_size);

	uint32_t first = walk_instances(walk, step->method).first;
	if (step->starts)
		buffer_text(out, "\t/* GenericInstMethod :\n");
	for (uint32_t i = 0; i < step->instances.count; i++) {
		uint32_t at = step->instances.first + i;
		const struct walk_instance *instance = &walk->instances[rows[at]];
		if (at == first || instance->rva != walk->instances[rows[at - 1]].rva) {
			buffer_text(out, "\t|\n\t|-");
			dump_address(dump, instance->rva);
			buffer_char(out, '\n');
		}
		buffer_text(out, "\t|-");
		buffer_span(out, span_first(buffer_since(&names, 0), owner_size));
		write_arguments(dump, instance->class_inst, &scratch);
		buffer_span(out, buffer_since(&names, owner_size));
		write_arguments(dump, instance->method_inst, &scratch);
		buffer_char(out, '\n');
	}
	if (step->ends)
		buffer_text(out, "\t*/\n");
}
