// SPDX-License-Identifier: MIT
/* The port for picolibc; link it with libc.c. */
#include <sys/lock.h>

#include "libc.h"

#ifndef __PICOLIBC__
#error "this is not picolibc: for newlib, use newlib.c"
#endif

/* __retarget_lock_acquire_recursive() on __lock___libc_recursive_mutex. */
unsigned long tlsf_libc_lock(void *context)
{
	(void)context;
	__LIBC_LOCK();
	return 0;
}

void tlsf_libc_unlock(void *context, unsigned long state)
{
	(void)context;
	(void)state;
	__LIBC_UNLOCK();
}
