// SPDX-License-Identifier: MIT
/*
 * Part of the stopwatch module: maps its file, hands the records in it to
 * real-time threads, and keeps their names up to date. Names are written as
 * soon as they are known, since a process that is killed runs no handler.
 *
 * Nothing here takes a lock, for which a real-time thread might have to wait.
 */
#include "records.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The process id tells our entries from those that fork() copied. */
struct owner {
	pid_t pid;
	pid_t tid; /* written last, and 0 once the thread has ended */
	struct thread_record *record;
};

struct histogram_file *records_file;

static char file_path[PATH_MAX];
static struct owner owners[THREAD_LIMIT];
static pthread_key_t exit_key;
static bool has_exit_key;

static void *map_part(size_t offset, size_t size)
{
	size_t lead = offset % (size_t)getpagesize();
	char *mapping = MAP_FAILED;
	int cancel_state, fd;

	/* open() and close() are cancellation points, and malloc() is none. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fd = open(file_path, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		mapping = mmap(NULL, lead + size, PROT_READ | PROT_WRITE,
			       MAP_SHARED, fd, (off_t)(offset - lead));
		close(fd);
	}
	pthread_setcancelstate(cancel_state, NULL);
	return mapping == MAP_FAILED ? NULL : mapping + lead;
}

static struct thread_record *claim_own(void)
{
	unsigned int index = __atomic_fetch_add(&records_file->records_taken, 1,
						__ATOMIC_RELAXED);
	struct thread_record *record;

	if (index >= THREAD_LIMIT)
		return NULL;
	record = map_part(thread_record_offset(index), sizeof(*record));
	if (!record)
		return NULL;
	owners[index].pid = getpid();
	owners[index].record = record;
	__atomic_store_n(&owners[index].tid, gettid(), __ATOMIC_SEQ_CST);
	if (has_exit_key)
		pthread_setspecific(exit_key, record);
	return record;
}

struct thread_record *records_claim(void)
{
	struct thread_record *record = claim_own();

	if (!record)
		record = &records_file->rest;
	__atomic_fetch_add(&record->threads, 1, __ATOMIC_RELAXED);
	return record;
}

static struct owner *find_owner(pid_t tid)
{
	for (struct owner *at = owners; at < owners + THREAD_LIMIT; at++)
		if (__atomic_load_n(&at->tid, __ATOMIC_SEQ_CST) == tid &&
		    at->pid == getpid())
			return at;
	return NULL;
}

struct thread_record *records_find(pid_t tid)
{
	struct owner *owner = find_owner(tid);

	return owner ? owner->record : NULL;
}

static void write_name(struct thread_record *record, const char *name)
{
	char padded[THREAD_NAME_SIZE] = "";

	memcpy(padded, name, strnlen(name, sizeof(padded) - 1));
	memcpy(record->name, padded, sizeof(padded));
}

void records_update_name(void)
{
	struct thread_record *record = records_find(gettid());
	char name[THREAD_NAME_SIZE] = "";

	/* Ask again after writing: another thread may just have renamed us. */
	while (record && !next.prctl(PR_GET_NAME, name, 0UL, 0UL, 0UL) &&
	       strncmp(record->name, name, sizeof(name)))
		write_name(record, name);
}

void records_rename(pid_t tid, const char *name)
{
	struct thread_record *record = records_find(tid);

	if (record)
		write_name(record, name);
}

/* The thread's id may be given to another, which must not find this record. */
static void thread_ends(void *record)
{
	struct owner *owner = find_owner(gettid());

	(void)record;
	records_update_name();
	if (owner)
		__atomic_store_n(&owner->tid, 0, __ATOMIC_RELAXED);
}

static void read_name(struct thread_record *record, pid_t tid)
{
	char path[64], name[THREAD_NAME_SIZE];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%d/comm", tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	size = read(fd, name, sizeof(name));
	close(fd);
	if (size <= 0)
		return;
	name[size - 1] = '\0'; /* in place of the newline */
	write_name(record, name);
}

/* A name that was written to /proc passed through no function of ours. */
static __attribute__((destructor)) void process_ends(void)
{
	for (struct owner *at = owners; at < owners + THREAD_LIMIT; at++) {
		pid_t tid = __atomic_load_n(&at->tid, __ATOMIC_ACQUIRE);

		if (tid && at->pid == getpid())
			read_name(at->record, tid);
	}
}

static __attribute__((constructor)) void process_starts(void)
{
	const char *path = getenv(HISTOGRAM_VARIABLE);
	int saved_errno = errno;

	next_find();
	if (path) {
		/* A copy, as servers write their titles over the original. */
		snprintf(file_path, sizeof(file_path), "%s", path);
		has_exit_key = !pthread_key_create(&exit_key, thread_ends);
		records_file = map_part(0, sizeof(*records_file));
	}
	errno = saved_errno;
}
