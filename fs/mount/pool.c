#include "mount/pool.h"

#include "base/parallel.h"

#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum {
	TICK_NANOSECONDS = 1000 * 1000,
};

static enum kernel_result listen_for_request(struct pool *pool)
{
	struct pollfd events[] = { { .fd = pool->kernel->fd, .events = POLLIN },
		                   { .fd = pool->stop_event, .events = POLLIN } };
	enum kernel_result result = KERNEL_NOTHING;

	while (result == KERNEL_NOTHING && !pool->stopping) {
		poll(events, ARRAY_SIZE(events), -1);
		result = pool->kernel->receive(pool->kernel->session);
	}
	return result;
}

static void park(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->parked++;
	while (!pool->calls && !pool->stopping)
		pthread_cond_wait(&pool->called, &pool->lock);
	pool->calls -= pool->calls > 0;
	pool->parked--;
	pthread_mutex_unlock(&pool->lock);
}

static void announce_stop(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_cond_broadcast(&pool->called);
	pthread_mutex_unlock(&pool->lock);
	eventfd_write(pool->stop_event, 1);
}

static void *answer_requests(void *argument)
{
	struct pool *pool = argument;

	while (!pool->stopping) {
		if (atomic_exchange(&pool->has_listener, true)) {
			park(pool);
			continue;
		}
		enum kernel_result result = listen_for_request(pool);
		pool->has_listener = false;
		if (result == KERNEL_GONE)
			announce_stop(pool);
		if (result != KERNEL_REQUEST)
			continue;
		pool->requests++;
		if (pool->supervisor_sleeps && atomic_exchange(&pool->supervisor_sleeps, false))
			eventfd_write(pool->activity_event, 1);
		pool->kernel->answer(pool->kernel->session);
	}
	pool->kernel->leave();
	return NULL;
}

static bool add_thread(struct pool *pool)
{
	if (pool->thread_count == pool->thread_limit ||
	    pthread_create(&pool->threads[pool->thread_count], NULL, answer_requests, pool) != 0)
		return false;
	pool->server->push.threads = ++pool->thread_count;
	return true;
}

static void call_thread(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	bool is_parked = pool->parked > 0;
	if (is_parked && !pool->calls) {
		pool->calls++;
		pthread_cond_signal(&pool->called);
	}
	pthread_mutex_unlock(&pool->lock);
	if (!is_parked)
		add_thread(pool);
}

bool pool_start(struct pool *pool, const struct kernel *kernel, struct server *server,
                uint64_t thread_limit)
{
	unsigned cores = parallel_core_count();

	*pool = (struct pool){
		.kernel = kernel,
		.server = server,
		.stop_event = eventfd(0, EFD_CLOEXEC),
		.activity_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.called = PTHREAD_COND_INITIALIZER,
		.thread_limit = MINIMUM(thread_limit ? thread_limit : cores + 6, POOL_THREAD_LIMIT),
	};
	/* Pushing counts on a second thread, which might fail to start when it is needed. */
	return pool->stop_event >= 0 && pool->activity_event >= 0 && add_thread(pool) &&
	       (pool->thread_limit == 1 || add_thread(pool));
}

/* Until a request waits or has been taken, or the end has come. */
static void sleep_until_needed(struct pool *pool, int quit_fd)
{
	struct pollfd events[] = { { .fd = quit_fd, .events = POLLIN },
		                   { .fd = pool->stop_event, .events = POLLIN },
		                   { .fd = pool->activity_event, .events = POLLIN },
		                   { .fd = pool->kernel->fd, .events = POLLIN } };
	eventfd_t count;

	pool->supervisor_sleeps = true;
	poll(events, ARRAY_SIZE(events), -1);
	pool->supervisor_sleeps = false;
	eventfd_read(pool->activity_event, &count);
}

void pool_supervise(struct pool *pool, int quit_fd)
{
	const struct timespec tick = { .tv_nsec = TICK_NANOSECONDS };
	struct pollfd quit = { .fd = quit_fd, .events = POLLIN };

	while (!pool->stopping) {
		uint64_t requests = pool->requests;
		if (!pool->has_listener && kernel_has_request(pool->kernel))
			call_thread(pool);
		if (ppoll(&quit, 1, &tick, NULL) > 0) {
			if (push_stop(&pool->server->push))
				return;
			nanosleep(&tick, NULL);
		} else if (pool->requests == requests) {
			sleep_until_needed(pool, quit_fd);
		}
	}
}

void pool_stop(struct pool *pool)
{
	announce_stop(pool);
	while (pool->thread_count)
		pthread_join(pool->threads[--pool->thread_count], NULL);
	close(pool->stop_event);
	close(pool->activity_event);
}
