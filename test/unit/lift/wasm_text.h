/* Modules for the tests, which wabt assembles from text. A test is skipped without wabt. */
#pragma once

#include "../unit.h"
#include "binary/wasm/wasm.h"
#include "code/ir/lifted.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	NOT_INSTALLED = 127
};

struct module {
	struct buffer file;
	struct binary *binary;
	struct lifted lifted;
};

/* Runs a program from one file in memory to another. */
static inline void filter(const char *const *command, struct span input, struct buffer *output)
{
	int in = memfd_create("input", 0);
	int out = memfd_create("output", 0);
	char bytes[4096];
	int status;

	assert_int_equal(pwrite(in, input.data, input.size, 0), input.size);
	pid_t child = fork();

	if (!child) {
		dup2(in, STDIN_FILENO);
		dup2(out, STDOUT_FILENO);
		execvp(command[0], (char *const *)command);
		_exit(NOT_INSTALLED);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	for (ssize_t size; (size = pread(out, bytes, sizeof(bytes), (off_t)output->size)) > 0;)
		buffer_bytes(output, bytes, (size_t)size);
	close(in);
	close(out);
	if (WEXITSTATUS(status) == NOT_INSTALLED)
		skip();
	assert_int_equal(status, 0);
}

static inline struct module module_open(const char *text)
{
	static const char *const command[] = {
		"wat2wasm",
		"--enable-exceptions",
		"--enable-threads",
		"--enable-tail-call",
		"/dev/stdin",
		"--output=/dev/stdout",
		NULL,
	};
	struct module m = { 0 };
	struct error err;

	filter(command, span_of(text), &m.file);
	assert_true(binary_open(buffer_since(&m.file, 0), &(struct binary_options){ 0 }, &m.binary,
	                        &err));
	return m;
}

static inline void module_close(struct module *m)
{
	lifted_deinit(&m->lifted);
	binary_close(m->binary);
	buffer_deinit(&m->file);
}

static inline struct lift_body module_body(const struct module *m, uint32_t function)
{
	struct wasm_body body = { 0 };

	wasm_function_body(m->binary, function, &body);
	return (struct lift_body){ body.offset, body.bytes, function, false };
}

static inline void module_lift(struct module *m, struct lift_body body,
                               const struct lift_advice *advice)
{
	ir_ref at;

	lift_function(&m->lifted, m->binary, body, advice);
	const char *broken = lifted_verify(&m->lifted, &at);

	if (broken)
		fail_msg("function %u, operation %u: %s", body.index, at, broken);
}
