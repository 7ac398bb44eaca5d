/* The names in a Burst manifest, spelled as in C#. The game need not have them. */
#pragma once

#include "base/buffer.h"

/* The job's struct; nothing for a method that is no job. */
void burst_names_write_job(struct buffer *out, struct span signature);
/* "Type::Name(int, ref Vector3)"; for a job, whose parameters are not told, "Job::Execute". */
void burst_names_write_method(struct buffer *out, struct span signature);
