/* SPDX-License-Identifier: MIT */
/*
 * tlsf-compare works in a child of the process that the user started. The
 * worker adopts whatever a command orphans, and has no children but those it
 * started, whereas the first process may have inherited some from a shell.
 * It also outlives a SIGKILL for long enough to end them.
 */
#ifndef COMPARE_SUPERVISOR_H
#define COMPARE_SUPERVISOR_H

/* Returns in the worker. The first process waits, and ends as the worker did.
 */
void supervisor_start(void);

/**
 * supervisor_wait() - Sleep until a child may have ended.
 * @seconds: The longest to sleep; may be infinite.
 *
 * Return: The signal, such as Ctrl-C's, that tells us to end, or 0.
 */
int supervisor_wait(double seconds);

/* Cleans up, then dies of the signal that supervisor_wait() returned. */
_Noreturn void supervisor_give_up(int signal_number);

/* In a child of the worker: restores the signal mask that the user gave us. */
void supervisor_release_signals(void);

#endif
