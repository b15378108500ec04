/* SPDX-License-Identifier: MIT */
/*
 * Where the pool code tells Valgrind's Memcheck what it does.
 * linux/valgrind/watch.c has the story. Off Linux nothing watches, and all of
 * this falls away.
 */
#ifndef TLSF_WATCH_H
#define TLSF_WATCH_H

#include "../core/compiler.h"

struct call;
struct hooks;
struct pool;
struct view;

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

/* Shared by the watched pools that have no hooks of their own. */
extern const struct hooks tlsf_watched_hooks;

static inline bool hooks_only_watch(const struct hooks *hooks)
{
	return hooks == &tlsf_watched_hooks;
}
#else
/* A constant, so that not even an unoptimised build refers to the events. */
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

static inline bool hooks_only_watch(const struct hooks *hooks)
{
	(void)hooks;
	return false;
}
#endif

/* Calls tlsf_watch_@event(), which expects to be muted. */
#define watch(event, ...) \
	(watching() ? tlsf_watch_##event(__VA_ARGS__) : (void)0)

void tlsf_watch_pool_made(struct pool *pool);
void tlsf_watch_hooks_made(struct hooks *hooks);
void tlsf_watch_area_added(struct pool *pool, uintptr_t start, uintptr_t end);
void tlsf_watch_area_removed(uintptr_t start, uintptr_t end);

/* The caller may reuse the pool's memory now, or may carry on with the pool. */
void tlsf_watch_pool_destroyed(struct pool *pool);

/* Its blocks are about to be unmapped. */
void tlsf_watch_pool_ends(struct pool *pool);

/* Frees the blocks whose reuse is being put off. */
void tlsf_watch_flush(struct call *call);

/* Corrects @view to what the program knows of the block. */
void tlsf_watch_view(struct view *view);

#endif
