/* SPDX-License-Identifier: MIT */
/*
 * Makes this process fit to look after others. It adopts whatever they orphan,
 * and the signals that would end it arrive in supervisor_wait() instead.
 */
#ifndef COMMON_SUPERVISOR_H
#define COMMON_SUPERVISOR_H

#include <stdbool.h>

struct interrupt {
	int signal_number;  /* 0 if there was none */
	bool from_terminal; /* and so sent to our whole process group */
	bool is_repeated;   /* a worker's second Ctrl-C, or a later one */
};

/* For a tool whose command may outlive it. */
void supervisor_start(void);

/*
 * For a tool that leaves nothing running. Returns in a forked worker, which
 * kills its descendants when it exits; the first process ends as the worker
 * did. The worker has no children but those it started, whereas the first
 * process may have inherited some from a shell. It also outlives a SIGKILL of
 * the first process for long enough to end them.
 */
void supervisor_start_worker(void);

/* Sleeps until a child may have ended, at most @seconds (or INFINITY). */
struct interrupt supervisor_wait(double seconds);

/* Cleans up, then dies of the signal that supervisor_wait() returned. */
_Noreturn void supervisor_give_up(int signal_number);

/* In a child: restores the signal mask that the user gave us. */
void supervisor_release_signals(void);

#endif
