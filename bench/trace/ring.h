/* SPDX-License-Identifier: MIT */
/*
 * Shared memory that carries records from every process of the command to
 * tlsf-trace, which writes the file. A record is out of its process when the
 * call returns, so _exit(), exec and SIGKILL lose nothing, and the command
 * holds no descriptor of ours.
 *
 * Both mutexes are robust. A writer that dies holding @lock has not advanced
 * @progress, so its half-written entry is simply overwritten.
 */
#ifndef TRACE_RING_H
#define TRACE_RING_H

#include <pthread.h>
#include <stdatomic.h>

#include "format.h"

#define RING_VARIABLE "TLSF_TRACE_RING"
#define RING_ENTRIES 65536u

struct ring_entry {
	struct record record;
	uint32_t process;	       /* From 1, in order of introduction. */
	char name[TRACE_NAME_MAX + 1]; /* Only for RECORD_PROCESS. */
};

struct ring {
	pthread_mutex_t listening; /* Held by tlsf-trace while it reads. */
	atomic_uint read;
	atomic_uint attached; /* Programs that loaded the recorder. */
	atomic_uint lost;
	atomic_bool misses_new; /* Some program's operator new avoids malloc. */
	_Alignas(64) pthread_mutex_t lock;
	/* Processes above, entries written below: both advance or neither. */
	_Atomic uint64_t progress;
	_Alignas(64) struct ring_entry entries[RING_ENTRIES];
};

#endif
