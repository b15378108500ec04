// SPDX-License-Identifier: MIT
/* The writing end of the ring, and this process's identity in the trace. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "../ring.h"
#include "recorder.h"

static struct ring *ring;
static pthread_once_t attach_once = PTHREAD_ONCE_INIT;
static atomic_bool abandoned;

/*
 * A forked child finds *introduced wiped, however it was forked. It finds the
 * other two as they were, and so knows whose heap it has, and as of when.
 */
static bool *introduced;
static uint32_t process;
static uint64_t records_sent;

static void attach(void)
{
	const char *path = secure_getenv(RING_VARIABLE);
	int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
	struct ring *shared;

	if (fd < 0)
		return;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED,
		      fd, 0);
	close(fd);
	introduced = mmap(NULL, sizeof(*introduced), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED || introduced == MAP_FAILED ||
	    madvise(introduced, sizeof(*introduced), MADV_WIPEONFORK))
		return;
	shared->attached++;
	ring = shared;
}

/* A constructor too, lest the program clear its environment or chroot first. */
__attribute__((constructor)) static void attach_in_time(void)
{
	int saved_errno = errno;

	if (environ)
		pthread_once(&attach_once, attach);
	errno = saved_errno;
}

void record_misses_new(void)
{
	attach_in_time();
	if (ring)
		ring->misses_new = true;
}

static bool tool_is_listening(void)
{
	int error = pthread_mutex_trylock(&ring->listening);

	if (!error || error == EOWNERDEAD)
		pthread_mutex_unlock(&ring->listening);
	return error == EBUSY;
}

/* Returns the entry to fill, or NULL if there will never be room again. */
static struct ring_entry *await_room(uint32_t written)
{
	static const struct timespec pause = { .tv_nsec = 200000 };
	int cancel_state;

	while (written - ring->read == RING_ENTRIES) {
		if (!tool_is_listening()) {
			abandoned = true;
			return NULL;
		}
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		clock_nanosleep(CLOCK_MONOTONIC, 0, &pause, NULL);
		pthread_setcancelstate(cancel_state, NULL);
	}
	return &ring->entries[written % RING_ENTRIES];
}

static void append(const struct ring_entry *entry, bool introduces)
{
	uint64_t progress = ring->progress;
	uint32_t written = progress, processes = progress >> 32;
	struct ring_entry *place = abandoned ? NULL : await_room(written++);

	if (!place)
		return;
	*place = *entry;
	progress = (uint64_t)(processes + introduces) << 32 | written;
	atomic_store_explicit(&ring->progress, progress, memory_order_release);
}

void record_append(const struct trace_record *record, const char *text)
{
	struct ring_entry entry = { .process = process, .record = *record };

	if (text)
		entry.text_bytes = strlen(text);
	for (uint32_t sent = 0; sent < entry.text_bytes; sent += RING_PIECE) {
		struct ring_entry piece = { .text_bytes = sent };

		memcpy(piece.piece, text + sent,
		       strnlen(text + sent, RING_PIECE));
		append(&piece, false);
	}
	append(&entry, record->kind == RECORD_PROCESS);
	records_sent++;
}

static void introduce(void)
{
	struct trace_record record = { .kind = RECORD_PROCESS };

	record.field[PROCESS_PID] = getpid();
	record.field[PROCESS_PARENT] = process;
	record.field[PROCESS_INHERITED] = records_sent;
	process = (ring->progress >> 32) + 1;
	record_append(&record, basename((const char *)getauxval(AT_EXECFN)));
	records_sent = 0;
	*introduced = true;
}

void record_send(struct trace_record *record)
{
	int error;

	attach_in_time();
	if (!ring || abandoned)
		return;
	error = pthread_mutex_lock(&ring->lock);
	if (error == EOWNERDEAD)
		error = pthread_mutex_consistent(&ring->lock);
	if (error) {
		/* A signal handler has interrupted this very function. */
		ring->lost++;
		return;
	}
	if (!*introduced)
		introduce();
	if (record_fields(record->kind) & 1u << FIELD_CALLER)
		origin_describe(record, process);
	record_append(record, NULL);
	if (record->kind == RECORD_POOL && pool_is_shared(record)) {
		record->kind = RECORD_TRAITS;
		record->field[FIELD_SIZE] = TRAIT_SHARED;
		record_append(record, NULL);
	}
	pthread_mutex_unlock(&ring->lock);
}
