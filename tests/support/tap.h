/* SPDX-License-Identifier: MIT */
/*
 * TAP output for the C tests. A test is a function that calls require();
 * main() hands each to tap_run() and returns tap_done().
 */
#ifndef TESTS_TAP_H
#define TESTS_TAP_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
	int count;
	int failures;
	jmp_buf abandon;
} tap;

static inline void tap_result(bool passed, const char *name)
{
	printf("%s %d - %s\n", passed ? "ok" : "not ok", ++tap.count, name);
	fflush(stdout);
	tap.failures += !passed;
}

static inline void tap_skip(const char *name, const char *reason)
{
	printf("ok %d - %s # SKIP %s\n", ++tap.count, name, reason);
}

static inline __attribute__((noreturn)) void
tap_fail(const char *file, int line, const char *condition)
{
	printf("# %s:%d: %s\n", file, line, condition);
	longjmp(tap.abandon, 1);
}

/* Ends the current test as failed. Only for the thread that runs it. */
#define require(condition) \
	((condition) ? (void)0 : tap_fail(__FILE__, __LINE__, #condition))

static inline void tap_run(const char *name, void (*test)(void))
{
	if (setjmp(tap.abandon)) {
		tap_result(false, name);
		return;
	}
	test();
	tap_result(true, name);
}

static inline int tap_done(void)
{
	printf("1..%d\n", tap.count);
	return tap.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
