/* SPDX-License-Identifier: MIT */
/* The stopwatch module's side of its file: the mapping and its records. */
#ifndef COMPARE_RECORDS_H
#define COMPARE_RECORDS_H

#include <sys/types.h>

#include "histogram.h"
#include "next.h"

/* NULL before the module's constructor, and if the file is out of reach. */
extern HIDDEN struct histogram_file *records_file;

/* A record for the calling thread: its own, or else the one for the rest. */
HIDDEN struct thread_record *records_claim(void);

/* The record that a living thread of this process has to itself, or NULL. */
HIDDEN struct thread_record *records_find(pid_t tid);

/* Copies the calling thread's present name to its record, if it has one. */
HIDDEN void records_update_name(void);

/* Gives the thread's record, if it has one, a name that the kernel accepted. */
HIDDEN void records_rename(pid_t tid, const char *name);

#endif
