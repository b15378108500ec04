/* SPDX-License-Identifier: MIT */
/* Keeps the caller's errno, and holds off cancellation, while we use files. */
#ifndef PRELOAD_CALLER_H
#define PRELOAD_CALLER_H

#include <errno.h>
#include <pthread.h>

struct caller {
	int cancel_state;
	int error;
};

static inline struct caller caller_save(void)
{
	struct caller caller = { .error = errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
	return caller;
}

static inline void caller_restore(struct caller caller)
{
	pthread_setcancelstate(caller.cancel_state, NULL);
	errno = caller.error;
}

#endif
