// SPDX-License-Identifier: MIT
/*
 * Part of the stopwatch module: looks up the functions that it passes calls on
 * to. All are found at once, since an allocator may call one of them with its
 * lock held, and dlsym() must not then call the allocator.
 */
#include "next.h"

#include <dlfcn.h>

#define FIND(name) (next.name = dlsym(RTLD_NEXT, #name))

struct next_functions next;

bool next_search(void)
{
	static bool searching;

	if (searching)
		return false;
	searching = true;
	FIND(malloc);
	FIND(calloc);
	FIND(realloc);
	FIND(free);
	FIND(memalign);
	FIND(aligned_alloc);
	FIND(posix_memalign);
	FIND(valloc);
	FIND(pvalloc);
	FIND(sched_setscheduler);
	FIND(sched_setparam);
	FIND(pthread_setschedparam);
	FIND(pthread_setschedprio);
	FIND(pthread_setname_np);
	FIND(prctl);
	FIND(syscall);
	next.found = true;
	return true;
}
