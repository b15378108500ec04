/* SPDX-License-Identifier: MIT */
/*
 * Black-box tests of the preload. Each case runs in a process of its own,
 * which cases.sh starts with the preload and the settings the case asks for.
 * A case passes by returning with nothing written to standard error.
 */
#ifndef TESTS_PRELOAD_CASE_H
#define TESTS_PRELOAD_CASE_H

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/**
 * struct test_case - One rule of the preload.
 * @name: The rule, and the argument that selects it.
 * @run: Called from main().
 * @early: Called before any constructor, the preload's included.
 * @settings: One run for each; "" or none at all means the defaults.
 * @not_emulated: What qemu-user lacks for this case.
 * @like_glibc: glibc passes too, which `make check-cases-on-glibc` shows.
 * @scripted: Left out of the list: a script runs it and judges the output.
 */
struct test_case {
	const char *name;
	void (*run)(void);
	void (*early)(void);
	const char *settings[4];
	const char *not_emulated;
	bool like_glibc;
	bool scripted;
};

#define CASE(rule, ...)                                                      \
	static void rule(void);                                              \
	static const struct test_case rule##_case = { .name = #rule,         \
						      .run = rule,           \
						      __VA_ARGS__ };         \
	static const struct test_case *const rule##_entry                    \
		__attribute__((used, section("test_cases"))) = &rule##_case; \
	static void rule(void)

#define PLAIN "TLSF_PLAIN=1"
#define RESERVE(size) "TLSF_RESERVE=" #size
#define FIXED(size) RESERVE(size) " TLSF_LIMIT=" #size
#define EVERY_MODE .settings = { "", PLAIN, RESERVE(32M) }

/* What followed the case's name on the command line, or NULL. */
extern const char *case_argument;

/* @count times that argument, by which `make check-soak` lengthens a case. */
unsigned int scaled(unsigned int count);

/* These suit any thread or signal handler: they neither allocate nor lock. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
_Noreturn void skip(const char *reason);
_Noreturn void fail(const char *file, int line, const char *condition);
void check_order(const char *file, int line, const char *condition,
		 long long low, long long high);

#define expect(condition) \
	((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define expect_le(low, high) \
	check_order(__FILE__, __LINE__, #low " <= " #high, low, high)

#endif
