/* SPDX-License-Identifier: MIT */
/*
 * Where the heaps get their one lock, and heap 0 its memory. In firmware the
 * linker decides, through weak references, so that both are known before main()
 * and are the same whichever port a call comes through.
 */
#ifndef TLSF_HEAPS_PLATFORM_H
#define TLSF_HEAPS_PLATFORM_H

#include "heaps.h"
#include "platform.h"

#ifdef TLSF_LINUX

#define HEAPS_MAX 64
#define HEAP_BATCH_MAX 512

/* The default pool's mutex, which is kept safe across fork(). */
static inline unsigned long heaps_mutex_lock(void *context)
{
	(void)context;
	return platform_lock();
}

static inline void heaps_mutex_unlock(void *context, unsigned long state)
{
	(void)context;
	platform_unlock(state);
}

static inline const struct tlsf_lock *heaps_chosen_lock(void)
{
	static const struct tlsf_lock mutex = { heaps_mutex_lock,
						heaps_mutex_unlock };

	return &mutex;
}

static inline const struct tlsf_heap_entry *heaps_linked_table(void)
{
	return NULL;
}

static inline const struct heap_port *heaps_port_with_memory(void)
{
	return NULL;
}

static inline void *heaps_growing_pool(void)
{
	return tlsf_heap_pool_create();
}

#else

#ifndef TLSF_HEAPS
#define TLSF_HEAPS 8
#endif
#define HEAPS_MAX (TLSF_HEAPS)
#define HEAP_BATCH_MAX 16 /* Blocks noted on the stack at a time. */

#pragma weak tlsf_heap_lock
#pragma weak tlsf_heap_table
#pragma weak tlsf_rtos_port
#pragma weak tlsf_libc_port

/* The one that keeps most out, or NULL. */
static inline const struct tlsf_lock *heaps_chosen_lock(void)
{
	if (&tlsf_heap_lock)
		return &tlsf_heap_lock;
	if (&tlsf_rtos_port)
		return &tlsf_rtos_port.lock;
	return &tlsf_libc_port ? &tlsf_libc_port.lock : NULL;
}

static inline const struct tlsf_heap_entry *heaps_linked_table(void)
{
	return tlsf_heap_table;
}

static inline const struct heap_port *heaps_port_with_memory(void)
{
	if (&tlsf_rtos_port && tlsf_rtos_port.start)
		return &tlsf_rtos_port;
	return &tlsf_libc_port;
}

static inline void *heaps_growing_pool(void)
{
	return NULL;
}

#endif

static inline unsigned long heaps_lock(void)
{
	const struct tlsf_lock *lock = heaps_chosen_lock();

	return lock ? lock->lock(NULL) : 0;
}

static inline void heaps_unlock(unsigned long state)
{
	const struct tlsf_lock *lock = heaps_chosen_lock();

	if (lock)
		lock->unlock(NULL, state);
}

#endif
