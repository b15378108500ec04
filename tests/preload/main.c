// SPDX-License-Identifier: MIT
/* Lists the cases, or proves whose malloc is in use and runs one. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>

#include "case.h"

#define EXIT_USAGE 2
#define EXIT_SKIP 77

extern const struct test_case *const __start_test_cases[];
extern const struct test_case *const __stop_test_cases[];

const char *case_argument;

unsigned int scaled(unsigned int count)
{
	return count * (case_argument ? strtoul(case_argument, NULL, 10) : 1);
}

void say(const char *format, ...)
{
	char line[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	if (write(STDOUT_FILENO, line, strlen(line)) < 0)
		_exit(EXIT_FAILURE);
}

void skip(const char *reason)
{
	say("%s\n", reason);
	_exit(EXIT_SKIP);
}

void fail(const char *file, int line, const char *condition)
{
	say("%s:%d: %s\n", file, line, condition);
	_exit(EXIT_FAILURE);
}

void check_order(const char *file, int line, const char *condition,
		 long long low, long long high)
{
	if (low <= high)
		return;
	say("%lld is above %lld\n", low, high);
	fail(file, line, condition);
}

static const struct test_case *find_case(const char *name)
{
	const struct test_case *const *entry;

	for (entry = __start_test_cases; entry != __stop_test_cases; entry++)
		if (!strcmp((*entry)->name, name))
			return *entry;
	return NULL;
}

/* One line for each run: name|settings|like glibc|not emulated. */
static void list_case(const struct test_case *test)
{
	size_t run = 0;

	do {
		say("%s|%s|%s|%s\n", test->name, test->settings[run] ?: "",
		    test->like_glibc && !run ? "yes" : "",
		    test->not_emulated ?: "");
	} while (++run < ARRAY_SIZE(test->settings) && test->settings[run]);
}

static void list_cases(void)
{
	const struct test_case *const *entry;

	for (entry = __start_test_cases; entry != __stop_test_cases; entry++)
		if (!(*entry)->scripted)
			list_case(*entry);
}

/* ld.so carries on with glibc's malloc when it cannot load a preload. */
static bool malloc_comes_from(const char *file)
{
	Dl_info origin;

	return dladdr((void *)malloc, &origin) &&
	       strstr(basename(origin.dli_fname), file);
}

static void start_early(int argc, char **argv)
{
	const struct test_case *test = argc > 2 ? find_case(argv[2]) : NULL;

	if (test && test->early)
		test->early();
}

static void (*const early_entry)(int, char **)
	__attribute__((used, section(".preinit_array"))) = start_early;

int main(int argc, char **argv)
{
	const struct test_case *test = argc > 2 ? find_case(argv[2]) : NULL;

	if (argc == 2 && !strcmp(argv[1], "--list")) {
		list_cases();
		return EXIT_SUCCESS;
	}
	if (!test) {
		say("Usage: %s --list | FILE CASE [ARGUMENT]\n"
		    "FILE names the object that malloc must come from.\n",
		    argv[0]);
		return EXIT_USAGE;
	}
	expect(malloc_comes_from(argv[1]));
	case_argument = argv[3];
	test->run();
	return EXIT_SUCCESS;
}
