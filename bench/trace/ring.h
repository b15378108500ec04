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
#define RING_PIECE 64

/* A record's text goes ahead of it, in pieces. */
struct ring_entry {
	uint32_t process;    /* From 1 as they appear, or 0 for a piece. */
	uint32_t text_bytes; /* A record's in all, or those before a piece. */
	union {
		struct trace_record record;
		char piece[RING_PIECE];
	};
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
