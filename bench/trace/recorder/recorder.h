/* SPDX-License-Identifier: MIT */
/*
 * recorder.so, which `tlsf-trace record` preloads. It passes each call on and
 * notes it. Nothing here allocates or changes errno.
 *
 * No lock is held across the real call. Instead a free is noted before it
 * happens and an allocation afterwards, so in the trace no two live blocks
 * share an address, however threads interleave.
 */
#ifndef TRACE_RECORDER_H
#define TRACE_RECORDER_H

#include <stddef.h>

#include "../format.h"

#define EXPORT __attribute__((visibility("default")))

/* Any other model would allocate at a thread's first use. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* send.c */

void record_send(struct trace_record *record);
void record_misses_new(void);

/* Only while record_send() holds the ring. @text may be NULL. */
void record_append(const struct trace_record *record, const char *text);

/* origins.c, while record_send() holds the ring */

/* Fills in the task, and sends what it takes to name it and the caller. */
void origin_describe(struct trace_record *record, uint32_t process);

/* Whether the pool that is being made lies in shared memory. */
bool pool_is_shared(const struct trace_record *made);

/* note.c */

/* A call that asks for a block. It lives on the caller's stack. */
struct request {
	enum record_kind kind;
	uintptr_t pool;
	uintptr_t caller;
	size_t size;
	size_t align;
	/* Set by resize_begin(). */
	uintptr_t block;
	uintptr_t known_as;
	/* What the pool had when it refused, if that is known. */
	size_t free_plus_one;
	size_t largest;
	bool is_noted; /* Already, since the pool's hook for failures ran. */
};

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* For use in the function that the program called. */
#define ALIGNED_REQUEST(its_kind, its_pool, its_size, its_align) \
	(&(struct request){ .kind = (its_kind),                  \
			    .pool = (its_pool),                  \
			    .caller = CALLER,                    \
			    .size = (its_size),                  \
			    .align = (its_align) })
#define REQUEST(kind, pool, size) ALIGNED_REQUEST(kind, pool, size, 0)

/* A call that concerns no block. */
void note(enum record_kind kind, uintptr_t pool, size_t size);

/* A pool was made, which has these of enum pool_trait. */
void note_pool(uintptr_t pool, size_t size, unsigned int traits);

void note_area(uintptr_t pool, void *area, size_t size);
void note_free(enum record_kind kind, uintptr_t pool, void *block);

/* Before a realloc of @block. note_allocation() follows it. */
void resize_begin(struct request *resize, void *block);

/* Returns @block, which is NULL if the request failed. */
void *note_allocation(const struct request *request, void *block);

#endif
