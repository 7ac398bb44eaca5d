#include "input/mapping.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct mapping {
	_Atomic bool taken;
	_Atomic bool changed;
	_Atomic(uint8_t *) start; /* stored last, so that the handler sees the size */
	_Atomic size_t size;
	unsigned owners;
	int fd;
	struct timespec modified;
};

/* A fixed table, because a signal handler can take no lock. */
static struct mapping mappings[LIMIT_OPEN_FILES];
static struct sigaction earlier_action;
static size_t page_size;

static bool replace_lost_pages(struct mapping *mapping, uintptr_t address)
{
	uint8_t *start = mapping->start;
	size_t offset = address - (uintptr_t)start;

	if (!start || offset >= mapping->size)
		return false;
	mapping->changed = true;
	offset -= offset % page_size;
	/* Replace all pages up to the end at once. One mapping for each page would pass the
	 * kernel's limit on mappings. */
	return mmap(start + offset, mapping->size - offset, PROT_READ,
	            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void handle_bus_error(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	bool from_kernel = info->si_code > 0;
	bool mended = false;

	(void)context;
	for (size_t i = 0; from_kernel && !mended && i < ARRAY_SIZE(mappings); i++)
		mended = replace_lost_pages(&mappings[i], (uintptr_t)info->si_addr);
	if (!mended) {
		/* The fault is not in an input. It will recur on return and reach the earlier
		 * handler. */
		sigaction(number, &earlier_action, NULL);
		if (!from_kernel)
			raise(number);
	}
	errno = saved_errno;
}

static void install_handler(void)
{
	struct sigaction action = { .sa_sigaction = handle_bus_error, .sa_flags = SA_SIGINFO };

	page_size = (size_t)sysconf(_SC_PAGESIZE);
	sigaction(SIGBUS, &action, &earlier_action);
}

static bool fail_with_errno(struct error *err)
{
	if (errno == ENOMEM)
		return error_no_memory(err);
	return error_set(err, ERROR_UNREADABLE, "%s", strerror(errno));
}

bool mapping_open_file(const char *path, int *ret_fd, struct stat *ret_status, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return fail_with_errno(err);
	if (fstat(fd, ret_status) != 0 || !S_ISREG(ret_status->st_mode)) {
		close(fd);
		return error_set(err, ERROR_UNREADABLE, "not a regular file");
	}
	*ret_fd = fd;
	return true;
}

static bool map_whole(struct mapping *mapping, const struct stat *status, struct error *err)
{
	if ((uint64_t)status->st_size > SIZE_MAX / 2)
		return error_set(err, ERROR_LIMIT, "too large for this machine's address space");
	mapping->changed = false;
	mapping->modified = status->st_mtim;
	mapping->size = (size_t)status->st_size;
	if (!mapping->size)
		return true;
	void *start = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, mapping->fd, 0);
	if (start == MAP_FAILED)
		return fail_with_errno(err);
	mapping->start = start;
	return true;
}

bool mapping_create(const char *path, struct mapping **ret, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct mapping *mapping = NULL;
	struct stat status;

	pthread_once(&once, install_handler);
	for (size_t i = 0; !mapping && i < ARRAY_SIZE(mappings); i++)
		if (!atomic_exchange(&mappings[i].taken, true))
			mapping = &mappings[i];
	if (!mapping)
		return error_set(err, ERROR_LIMIT, "past the limit of %d open files and archives",
		                 LIMIT_OPEN_FILES);
	mapping->owners = 1;
	mapping->fd = -1;
	if (!mapping_open_file(path, &mapping->fd, &status, err) ||
	    !map_whole(mapping, &status, err)) {
		mapping_release(mapping);
		return false;
	}
	*ret = mapping;
	return true;
}

struct mapping *mapping_retain(struct mapping *mapping)
{
	if (mapping)
		mapping->owners++;
	return mapping;
}

void mapping_release(struct mapping *mapping)
{
	if (!mapping || --mapping->owners)
		return;
	uint8_t *start = atomic_exchange(&mapping->start, NULL);
	if (start)
		munmap(start, mapping->size);
	if (mapping->fd >= 0)
		close(mapping->fd);
	mapping->taken = false;
}

struct span mapping_bytes(const struct mapping *mapping)
{
	return (struct span){ mapping->start, mapping->size };
}

bool mapping_changed(struct mapping *mapping)
{
	struct stat now;

	if (mapping->changed)
		return true;
	/* Not st_ctim, which also moves when the file is renamed or deleted. */
	if (fstat(mapping->fd, &now) == 0 && (uint64_t)now.st_size == mapping->size &&
	    now.st_mtim.tv_sec == mapping->modified.tv_sec &&
	    now.st_mtim.tv_nsec == mapping->modified.tv_nsec)
		return false;
	mapping->changed = true;
	return true;
}
