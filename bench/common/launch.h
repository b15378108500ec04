/* SPDX-License-Identifier: MIT */
/* Starts a program, follows it and stops it. Start the supervisor first. */
#ifndef COMMON_LAUNCH_H
#define COMMON_LAUNCH_H

#include "descendants.h"

struct launch {
	const char *path; /* looked up in PATH if it has no slash */
	char *const *argv;
	char *const *environment;
	/* Its standard input, output and error, or NULL to share ours. */
	const int *streams;
	/*
	 * A detached program has a session of its own, so a prompt fails rather
	 * than hangs, and Ctrl-C reaches only us. It gets SIGTERM if we die.
	 */
	bool detached;
};

struct child {
	pid_t pid;
	double began; /* by clock_seconds(), at exec */
	bool has_ended;
	bool was_killed;     /* launch_stop() needed SIGKILL */
	int status;	     /* as from wait(), once it has ended */
	int orphan_crash;    /* the status of an orphan that crashed, or 0 */
	int last_orphan;     /* the status of the last orphan to end, or 0 */
	double wall_seconds; /* once it has ended */
	struct usage usage;  /* its own and that of the orphans reaped so far */
};

/* Fills in @child. Returns 0 once the program runs, or else an errno value. */
int launch_start(struct child *child, const struct launch *launch);

/* Words for an error of launch_start(). */
const char *launch_strerror(const struct launch *launch, int error);

/**
 * launch_reap() - Collect the processes that have ended, without waiting.
 * @command: The main child, to which all orphans are put down.
 * @helper: A second child that is accounted for apart, or NULL.
 *
 * Return: Whether any descendant is still running.
 */
bool launch_reap(struct child *command, struct child *helper);

/*
 * As supervisor_wait(), for a @command that is not detached: passes on a signal
 * that has not reached it already. Returns whether there was any.
 */
bool launch_relay(const struct child *command, double seconds);

/**
 * launch_stop() - End a detached command and every other descendant.
 * @command: The main child, which may have ended already.
 * @grace_seconds: The time between SIGTERM and SIGKILL.
 *
 * A server may be saving its data, so only a second Ctrl-C cuts the grace
 * short.
 *
 * Return: A signal that told us to end in the meantime, or 0.
 */
int launch_stop(struct child *command, double grace_seconds);

#endif
