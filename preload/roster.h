/* SPDX-License-Identifier: MIT */
/*
 * Decides which threads get a pool of their own, and how large, from their
 * policies and names and from tlsf_thread_reserve(). Every function keeps
 * errno, and may wait for another thread that is in one of them.
 */
#ifndef PRELOAD_ROSTER_H
#define PRELOAD_ROSTER_H

#include <pthread.h>

#include "lock.h"

/* From the constructor. Stops the program if the setting cannot be met. */
void roster_start(void);

/* Whether the roster wants to hear of new threads, policies and names. */
bool roster_is_open(void);

/* The calling thread is about to run its start routine. */
void roster_note_start(void);

/* @thread, or the one with the id @tid, has been given @policy or @name. */
void roster_note_policy(pthread_t thread, int policy);
void roster_note_policy_of(pid_t tid, int policy);
void roster_note_name(pthread_t thread, const char *name);

/* The calling thread asks for a pool of at least @size. */
struct reserve_result roster_ask(size_t size);

/* What is free in the pools of running threads. */
size_t roster_free_bytes(void);

#endif
