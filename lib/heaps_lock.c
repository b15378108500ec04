// SPDX-License-Identifier: MIT
/*
 * The one lock of all heaps. In firmware it is the best that is linked. The
 * first call looks for it, so that the others need only follow a pointer.
 */
#include "internal/heaps.h"
#include "internal/platform.h"

#if TLSF_TRACE
/* Here, so that the recorder does not link with a library that is silent. */
struct recorded_request *volatile tlsf_built_with_trace;
#endif

#ifdef TLSF_LINUX

/* The default pool's mutex, which is kept safe across fork(). */
struct entrance tlsf_heaps_entrance = {
	.lock = { platform_lock, platform_unlock, NULL },
};

#else

#pragma weak tlsf_heap_lock
#pragma weak tlsf_rtos_port
#pragma weak tlsf_libc_port

/* The one that keeps most out. */
static NOINLINE const struct tlsf_lock *lock_linked(void)
{
	static const struct tlsf_lock none = { platform_lock, platform_unlock };

	if (&tlsf_heap_lock)
		return &tlsf_heap_lock;
	if (&tlsf_rtos_port)
		return &tlsf_rtos_port.lock;
	return &tlsf_libc_port ? &tlsf_libc_port.lock : &none;
}

/* Each replaces itself alone, so callers that race need no ordering. */
static unsigned long first_lock(void *context)
{
	tlsf_heaps_entrance.lock.take = lock_linked()->lock;
	return tlsf_heaps_entrance.lock.take(context);
}

static void first_unlock(void *context, unsigned long state)
{
	tlsf_heaps_entrance.lock.release = lock_linked()->unlock;
	tlsf_heaps_entrance.lock.release(context, state);
}

struct entrance tlsf_heaps_entrance = {
	.lock = { first_lock, first_unlock, NULL },
};

#endif
