// SPDX-License-Identifier: MIT
/* What programs and scripts that were written for glibc expect of reports. */
#include <stdio.h>

#include "process.h"

/* Returns a descriptor to read standard error from. */
static int capture_standard_error(void)
{
	int ends[2];

	expect(!pipe(ends) && dup2(ends[1], STDERR_FILENO) >= 0);
	return ends[0];
}

static void expect_line(const char *text, const char *label, size_t value)
{
	char line[64];

	snprintf(line, sizeof(line), "\n%-16s = %10zu\n", label, value);
	say("looking for%s", line);
	expect(strstr(text, line));
}

CASE(malloc_stats_reports_the_most_ever_mapped, .like_glibc = true)
{
	int report = capture_standard_error();
	char text[8192] = "";
	struct mallinfo2 peak;
	void *blocks[3];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = malloc((70 + i) * MIB);
	peak = mallinfo2();
	expect(peak.hblks == ARRAY_SIZE(blocks));
	expect_le(213 * MIB, peak.hblkhd);
	expect_le(peak.hblkhd, 220 * MIB);

	/* The peak is now neither the present figure nor the sum of all. */
	free(blocks[0]);
	free(blocks[2]);
	expect(malloc(70 * MIB));

	malloc_stats();
	expect(write(STDERR_FILENO, "", 1) == 1);
	expect(read(report, text, sizeof(text) - 1) > 0);
	expect_line(text, "max mmap regions", peak.hblks);
	expect_line(text, "max mmap bytes", peak.hblkhd);
}

static void (*call_under_test)(void);

static void *call_with_cancellation_pending(void *returned)
{
	expect(!pthread_cancel(pthread_self()));
	call_under_test();
	*(bool *)returned = true;
	pthread_testcancel();
	return NULL;
}

/* The request must also survive the call, and take effect after it. */
static void expect_no_cancellation_point(void (*call)(void))
{
	bool returned = false;
	void *result;

	capture_standard_error();
	call_under_test = call;
	result = thread_finish(
		thread_start(call_with_cancellation_pending, &returned));
	expect(returned);
	expect(result == PTHREAD_CANCELED);
}

CASE(malloc_stats_is_no_cancellation_point, .like_glibc = true)
{
	expect_no_cancellation_point(malloc_stats);
}

/* Standard error has no buffer, so each line is a write(). */
static void write_info(void)
{
	expect(!malloc_info(0, stderr));
}

CASE(malloc_info_is_no_cancellation_point)
{
	expect_no_cancellation_point(write_info);
}

static void free_and_trim(void)
{
	free(malloc(3 * MIB));
	malloc_trim(0);
}

CASE(malloc_trim_is_no_cancellation_point, .like_glibc = true)
{
	expect_no_cancellation_point(free_and_trim);
}
