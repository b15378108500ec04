/* SPDX-License-Identifier: MIT */
/*
 * What the pool code tells Valgrind's Memcheck outside a pool's operations.
 * Off Linux nothing watches, and all of this falls away.
 */
#ifndef TLSF_WATCH_H
#define TLSF_WATCH_H

#include "../core/compiler.h"

struct pool;

/* Gives a new pool the operations of linux/valgrind/watch.c. Called muted. */
void tlsf_watch_pool(struct pool *pool);

#ifdef TLSF_LINUX
#include "../linux/valgrind/memcheck.h"

extern bool tlsf_watching;

static inline bool watching(void)
{
	return unlikely(tlsf_watching);
}

/* Before a pool is made: the one moment that asks whether Memcheck runs. */
static inline void watch_prepare(void)
{
	if (!watching() && memcheck_is_running())
		tlsf_watching = true;
}

/* The library works on hidden memory between these. They nest. */
static inline void watch_mute(void)
{
	if (watching())
		memcheck_mute();
}

static inline void watch_unmute(void)
{
	if (watching())
		memcheck_unmute();
}

/* For what the library reads outside its muted stretches. */
static inline void watch_show(const void *start, size_t size)
{
	if (watching())
		memcheck_show((uintptr_t)start, size);
}
#else
/* A constant, so that not even an unoptimised build refers to the watcher. */
#define watching() false

static inline void watch_prepare(void)
{
}

static inline void watch_mute(void)
{
}

static inline void watch_unmute(void)
{
}

static inline void watch_show(const void *start, size_t size)
{
	(void)start;
	(void)size;
}
#endif

#endif
