/* SPDX-License-Identifier: MIT */
/*
 * Races between two calls, without leaving them to chance. One call is single-
 * stepped, and at each stop the process forks. In the child another thread
 * does its work at once, and then the stopped call runs to its end.
 */
#ifndef TESTS_PRELOAD_RACE_H
#define TESTS_PRELOAD_RACE_H

/**
 * struct race - Two threads' work.
 * @call: Is stopped.
 * @rival: Runs in the meantime.
 * @judge: Runs when both are done.
 * @stride: Only one stop in so many is used, where each is costly.
 */
struct race {
	void (*call)(void);
	void *(*rival)(void *unused);
	void (*judge)(void);
	unsigned int stride;
};

void race_run(const struct race *chosen);

#endif
