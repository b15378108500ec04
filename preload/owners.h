/* SPDX-License-Identifier: MIT */
/*
 * Gives owners their pools, and sees those through exits and forks. All this
 * happens in calls that enter the kernel anyway. But for the last, their
 * callers take turns, which roster.c sees to.
 */
#ifndef PRELOAD_OWNERS_H
#define PRELOAD_OWNERS_H

#include "lock.h"
#include "thread/owner.h"

/* The size of a pool that only measures what the thread would need. */
#define SIZE_UNPROMISED (-1)

/*
 * Gives @thread, which has @errno_place, a pool of @size in place of any that
 * it has. If that cannot be mapped, nothing changes.
 */
struct reserve_result owner_give(struct thread *thread, int *errno_place,
				 ptrdiff_t size);

/*
 * Gives up the calling owner's cache, and the pools that it had before. Only it
 * can know that it is not using those, and not even it can in a signal handler.
 */
void owner_settle(void);

/* Faults in and locks the calling owner's pool, which ends any slumber. */
struct reserve_result owner_lock_again(void);

/* For the calling thread, at its exit. */
void owner_leave(void);

void owners_refresh_after_fork(void);
void owners_restart_in_child(void);

/* The bytes that the pools of running threads could still hand out. */
size_t owners_free_bytes(void);

/* Locks a forked child's pool again, once the child is seen to go on. */
void owner_note_dormant_call(struct own_pool *own, size_t size);

#endif
