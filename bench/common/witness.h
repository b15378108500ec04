/* SPDX-License-Identifier: MIT */
/*
 * The log that the witness module appends to. A record is three strings, each
 * ending in a NUL: an event letter and a process id, a program, and a library.
 */
#ifndef COMMON_WITNESS_H
#define COMMON_WITNESS_H

#include <sys/types.h>

#define WITNESS_VARIABLE "TLSF_COMPARE_WITNESS"
/* If this is set too, the witness also reports how processes begin and end. */
#define WITNESS_FATES_VARIABLE "TLSF_COMPARE_FATES"

/* A process that may not make the log any longer adds this to its mode. */
#define WITNESS_GAP_MODE S_IXUSR

enum witness_event {
	/* The program is running, and takes its malloc from the library. */
	WITNESS_STARTED = 'S',
	/* The process is about to become the program, or has failed to. */
	WITNESS_EXEC = 'E',
	WITNESS_EXEC_FAILED = 'F',
	/* It was spawned as the program, and may have reported already. */
	WITNESS_SPAWNED = 'P',

	/* These have the reporter's program, and a number for a library. */
	WITNESS_CHILD_OF = 'C',	  /* the process with that id */
	WITNESS_NO_WAITING = 'N', /* the kernel discards its ended children */
	WITNESS_WAITED_FOR = 'W',
	WITNESS_CRASHED = 'X', /* of the signal with that number */
};

/*
 * WITNESS_EXEC and WITNESS_SPAWNED have no library. In its place stands the
 * reason why the witness will not follow, if it knows one.
 */

/* Within the module. Appends a record, and is safe in a signal handler. */
__attribute__((visibility("hidden"))) void
witness_report(enum witness_event event, pid_t pid, const char *program,
	       const char *library);

/* Within the module: starts fates.c. @program must last. */
__attribute__((visibility("hidden"))) void fates_watch(const char *program);

#endif
