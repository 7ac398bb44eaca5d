#include "mount/pool.h"

#include "base/threads/attempt.h"

#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

static const struct timespec tick = { .tv_nsec = 1000 * 1000 };

static void announce_stop(struct pool *pool)
{
	pool->stopping = true;
	eventfd_write(pool->stop_event, 1);
}

static void answer(struct pool *pool, enum kernel_result result, struct kernel_request *request)
{
	if (result == KERNEL_GONE)
		announce_stop(pool);
	if (result != KERNEL_REQUEST)
		return;
	attempt_begin();
	pool->kernel->answer(pool->kernel->session, request);
}

static enum kernel_result listen_for_request(struct pool *pool, struct kernel_request *ret)
{
	struct pollfd events[] = { { .fd = pool->kernel->fd, .events = POLLIN },
		                   { .fd = pool->stop_event, .events = POLLIN } };
	enum kernel_result result = KERNEL_NOTHING;

	while (result == KERNEL_NOTHING && !pool->stopping) {
		poll(events, ARRAY_SIZE(events), -1);
		result = pool->kernel->receive(pool->kernel->session, ret);
	}
	return result;
}

static void run_worker(void *context)
{
	struct pool *pool = context;
	struct kernel_request request;

	push_allow_this_thread();
	while (!pool->stopping && !atomic_exchange(&pool->has_listener, true)) {
		enum kernel_result result = listen_for_request(pool, &request);
		pool->has_listener = false;
		pool->requests++;
		if (pool->supervisor_sleeps && atomic_exchange(&pool->supervisor_sleeps, false))
			eventfd_write(pool->activity_event, 1);
		answer(pool, result, &request);
	}
}

/* If a request waits and no worker listens, starts a worker, or failing that answers it here. True
 * in the latter case. */
static bool cover_for_listener(struct pool *pool)
{
	struct kernel_request request;

	if (pool->has_listener || !kernel_has_request(pool->kernel) ||
	    parallel_start(&pool->workers, pool->worker_limit))
		return false;
	answer(pool, pool->kernel->receive(pool->kernel->session, &request), &request);
	return true;
}

/* Sleeps until a request waits, the count of requests has passed `seen`, or the mount ends. */
static void sleep_until_needed(struct pool *pool, uint64_t seen)
{
	struct pollfd events[] = { { .fd = pool->quit_fd, .events = POLLIN },
		                   { .fd = pool->stop_event, .events = POLLIN },
		                   { .fd = pool->activity_event, .events = POLLIN },
		                   { .fd = pool->kernel->fd, .events = POLLIN } };
	eventfd_t count;

	pool->supervisor_sleeps = true;
	if (pool->requests == seen)
		poll(events, ARRAY_SIZE(events), -1);
	pool->supervisor_sleeps = false;
	eventfd_read(pool->activity_event, &count);
}

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

/* After a signal to quit, requests are still answered until the last push has ended, because a push
 * may be waiting for a read. */
static void supervise(void *context)
{
	struct pool *pool = context;

	while (!pool->stopping && !(is_readable(pool->quit_fd) && push_stop(&pool->server->push))) {
		uint64_t seen = pool->requests;

		if (!cover_for_listener(pool))
			nanosleep(&tick, NULL);
		if (!pool->kernel->release_interrupted(pool->kernel->session))
			sleep_until_needed(pool, seen);
	}
}

bool pool_start(struct pool *pool, const struct kernel *kernel, struct server *server,
                uint64_t thread_limit, int quit_fd)
{
	if (!thread_limit || thread_limit > POOL_THREAD_LIMIT)
		thread_limit = POOL_THREAD_LIMIT;
	*pool = (struct pool){
		.kernel = kernel,
		.server = server,
		.supervisor = PARALLEL_TASKS(supervise, pool),
		.workers = PARALLEL_TASKS(run_worker, pool),
		.worker_limit = (unsigned)thread_limit - 1,
		.quit_fd = quit_fd,
		.stop_event = eventfd(0, EFD_CLOEXEC),
		.activity_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
	};
	return pool->stop_event >= 0 && pool->activity_event >= 0 &&
	       parallel_start(&pool->supervisor, 1);
}

void pool_wait(struct pool *pool)
{
	parallel_wait(&pool->supervisor);
	announce_stop(pool);
	server_cancel(pool->server);
	parallel_wait(&pool->workers);
	close(pool->stop_event);
	close(pool->activity_event);
}
