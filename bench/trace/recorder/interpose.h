/* SPDX-License-Identifier: MIT */
/*
 * Takes the place of a call of libtlsf.so. Other TLSFs use these names too,
 * some with other arguments. So ours carry the library's symbol version,
 * hidden, which only a caller that was linked to libtlsf.so can bind to. See
 * recorder.map.
 */
#ifndef TRACE_INTERPOSE_H
#define TRACE_INTERPOSE_H

#include "recorder.h"

/* GCC's link-time optimiser parts an asm statement from the function. */
#if __has_attribute(symver)
#define VERSIONED(name, version) __attribute__((symver(#name "@" version)))
#else
#define VERSIONED(name, version)                                 \
	__asm__(".symver record_" #name ", " #name "@" version); \
	__attribute__((used))
#endif

/* Opens the definition of our @name. */
#define INTERPOSE_SINCE(version, type, name, ...)                        \
	VERSIONED(name, version) EXPORT type record_##name(__VA_ARGS__); \
	type record_##name(__VA_ARGS__)
#define INTERPOSE(...) INTERPOSE_SINCE("LIBTLSF_0.1", __VA_ARGS__)

/* The library's own @name. */
#define NEXT_SINCE(version, name)                                      \
	({                                                             \
		static void *_Atomic cache;                            \
		(typeof(&(name)))library_call(&cache, #name, version); \
	})
#define NEXT(name) NEXT_SINCE("LIBTLSF_0.1", name)

void *library_call(void *_Atomic *cache, const char *name, const char *version);

/* How many calls into libtlsf.so this thread is making through us. */
extern THREAD_LOCAL unsigned int calls_passing;

static inline void passing_end(const unsigned int *before)
{
	calls_passing = *before;
}

/* Around any @call in which the library may make a pool. */
#define PASS(call)                                        \
	({                                                \
		__attribute__((cleanup(passing_end),      \
			       unused)) unsigned int was; \
		was = calls_passing++;                    \
		call;                                     \
	})

/* requests.c */

/* Stands for the pool of a heap that does not exist. */
#define POOL_NONE UINTPTR_MAX

/* Returns the request within which this one is made, or NULL. */
struct request *request_begin(struct request *request);

/* As note_allocation(), with the pool's own figures if it refused. */
void *request_end(struct request *request, struct request *outer, void *block);

/* Makes @call, which serves @asked, and notes it. */
#define SERVE(asked, call)                                     \
	({                                                     \
		struct request *served = (asked);              \
		struct request *outer = request_begin(served); \
		request_end(served, outer, PASS(call));        \
	})

/* A pool's hook for failures, as the library is given it. */
struct failure_hook {
	void (*failed)(size_t size, void *context);
	void *context;
};

/* Returns a hook that notes the refusal first, and then calls @hook. */
struct failure_hook failure_hook_wrap(void *pool, struct failure_hook hook);

#endif
