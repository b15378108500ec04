/* SPDX-License-Identifier: MIT */
/*
 * The log that the witness module appends to. A record is three strings, each
 * ending in a NUL: an event letter and a process id, a program, and a library.
 */
#ifndef COMMON_WITNESS_H
#define COMMON_WITNESS_H

#define WITNESS_VARIABLE "TLSF_COMPARE_WITNESS"

enum witness_event {
	/* The program is running, and takes its malloc from the library. */
	WITNESS_STARTED = 'S',
	/* The process is about to become the program, or has failed to. */
	WITNESS_EXEC = 'E',
	WITNESS_EXEC_FAILED = 'F',
	/* It was spawned as the program, and may have reported already. */
	WITNESS_SPAWNED = 'P',
};

/*
 * WITNESS_EXEC and WITNESS_SPAWNED have no library. In its place stands the
 * reason why the witness will not follow, if it knows one.
 */

#endif
