/* SPDX-License-Identifier: MIT */
/*
 * Where the library and the ports tell ports/trace.c what they do. Without
 * -DTLSF_TRACE=1 all of this falls away.
 *
 * One request may pass through several entry points, as calloc() does through
 * tlsf_heap_calloc(). The outermost records it, since that has the program as
 * its caller: it takes the heaps' lock, and calls itself again to do the work.
 */
#ifndef TLSF_RECORDING_H
#define TLSF_RECORDING_H

#include "../core/compiler.h"
#include "trace_format.h"

#ifndef TLSF_TRACE
#define TLSF_TRACE 0
#endif

struct recorded_request {
	enum record_kind kind;
	void *pool; /* NULL for the heap that has @old, or else @heap. */
	int heap;
	void *old;
	size_t size;
	size_t align;
	void *caller;
	unsigned long lock_state;
	bool has_ended;
};

/* The request under way, under the heaps' lock. Only a traced build has it. */
extern struct recorded_request *volatile tlsf_built_with_trace;

/* False within another request. If true, tlsf_trace_end() has to follow. */
bool tlsf_trace_begin(struct recorded_request *request);
void *tlsf_trace_end(struct recorded_request *request, void *result);

/* Ends the request now, since the hook for failures may never return. */
void tlsf_trace_refused(void);

/* Around a hook that may make requests of its own. */
struct recorded_request *tlsf_trace_pause(void);
void tlsf_trace_resume(struct recorded_request *request);

/* Any other event. @old and @size are 0 where the record has none. */
void tlsf_trace_note(enum record_kind kind, void *pool, void *old, size_t size);

/* From the port for a kernel: the running task's name. */
const char *tlsf_rtos_task(void);

#if TLSF_TRACE
/* @call, recorded unless it is part of another request. */
#define RECORDED(call, ...)                                                   \
	({                                                                    \
		struct recorded_request request = {                           \
			__VA_ARGS__, .caller = __builtin_return_address(0)    \
		};                                                            \
		tlsf_trace_begin(&request) ? tlsf_trace_end(&request, call) : \
					     (call);                          \
	})

/* Opens an entry point. @itself is the call that was made to it. */
#define RECORD_REQUEST(itself, ...)                                        \
	do {                                                               \
		struct recorded_request request = {                        \
			__VA_ARGS__, .caller = __builtin_return_address(0) \
		};                                                         \
		if (tlsf_trace_begin(&request))                            \
			return tlsf_trace_end(&request, itself);           \
	} while (0)
#else
#define RECORDED(call, ...) (call)
#define RECORD_REQUEST(itself, ...) ((void)0)
#endif

#ifdef TLSF_LINUX
/*
 * tlsf-trace defines this in a program that it records. It cannot get in front
 * of a copy of libtlsf.a, and must not report that there was no pool.
 */
__attribute__((weak)) EXPORT void tlsf_recorder_pool_made(void *pool,
							  size_t size);
#endif

ALWAYS_INLINE void record_pool_made(void *handle, size_t size)
{
	if (TLSF_TRACE)
		tlsf_trace_note(RECORD_POOL, handle, NULL, size);
#ifdef TLSF_LINUX
	if (tlsf_recorder_pool_made)
		tlsf_recorder_pool_made(handle, size);
#endif
}

#endif
