// SPDX-License-Identifier: MIT
/* Steps through a call, and holds it to the figures of the manual. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/single_threaded.h>

#include "../preload/case.h"
#include "../preload/step.h"
#include "meter.h"

/*
 * The proved bound would let work grow with the heap for a long time. So a call
 * may also take only so many times the longest that the manual has on record,
 * which leaves room for other compilers and flags.
 */
#define ROOM (sizeof(void *) == 8 ? 2 : 4)
#define ROOM_UNOPTIMISED 16

/* The preload may have other flags than this file, and free(NULL) tells. */
#define OPTIMISED_FREE_MOST 48

/* No x86 instruction is longer, so a call returns to within this of itself. */
#define INSTRUCTION_MOST 15

static char manual[32 * KIB];
static unsigned int room;
static uintptr_t base; /* Of the preload, if calls are to be printed. */

static struct {
	uintptr_t entry, caller;
	unsigned long steps, limit;
	bool returned;
} volatile call;

static unsigned long interrupt_step;
static void (*interrupt)(void);

/* The output cannot be stdio's, which would allocate. */
static char output[64 * KIB];
static size_t output_length;

static void output_flush(void)
{
	expect(write(STDOUT_FILENO, output, output_length) ==
	       (ssize_t)output_length);
	output_length = 0;
}

static void output_address(uintptr_t address)
{
	if (output_length > sizeof(output) - 32)
		output_flush();
	output_length += snprintf(output + output_length, 32, " %zx",
				  (size_t)(address - base));
}

static void count(uintptr_t address)
{
	if (!call.steps && address != call.entry) {
		call.caller = address;
		return;
	}
	if (address - call.caller <= INSTRUCTION_MOST)
		call.returned = true;
	if (call.returned)
		return;
	expect_le(++call.steps, call.limit);
	if (base)
		output_address(address);
	if (call.steps == interrupt_step) {
		interrupt_step = 0;
		interrupt();
	}
}

/* Reads a number such as "12,000", and passes the character that ends it. */
static unsigned long long read_figure(const char **text)
{
	unsigned long long figure = 0;

	for (; **text == ',' || (**text >= '0' && **text <= '9'); ++*text) {
		if (**text != ',')
			figure = 10 * figure + (**text - '0');
	}
	++*text;
	expect(figure);
	return figure;
}

/* The cached path is too short for its bound to hold in every build. */
static unsigned long limit_for(const char *row, const char *name)
{
	unsigned long long alone, threads, bound, near;
	const char *text;
	char start[64];

	snprintf(start, sizeof(start), "\n%s|%s|", row, name);
	text = strstr(manual, start);
	expect(text);
	text += strlen(start);
	alone = read_figure(&text);
	threads = read_figure(&text);
	near = room * read_figure(&text);
	bound = __libc_single_threaded ? alone : threads;
	return near < bound || !strcmp(row, CACHED) ? near : bound;
}

static void call_begin(const char *row, const char *name, uintptr_t entry)
{
	call.entry = entry;
	call.steps = 0;
	call.returned = false;
	call.limit = limit_for(row, name);

	/* check-bound is stricter, and needs the call to print a new row. */
	if (base)
		call.limit *= 10;
	if (base)
		output_length = snprintf(output, sizeof(output), "%s|%s|%d|",
					 row, name, !__libc_single_threaded);
	step(true);
}

static void call_end(void)
{
	step(false);
	expect(call.returned);
	if (base) {
		output[output_length++] = '\n';
		output_flush();
	}
}

/* The calls go through pointers, so that no PLT comes between. */

void *meter_malloc(const char *row, size_t size)
{
	void *(*volatile function)(size_t) = malloc;
	void *block;

	call_begin(row, "malloc", (uintptr_t)function);
	block = function(size);
	call_end();
	return block;
}

unsigned long meter_free(const char *row, void *block)
{
	void (*volatile function)(void *) = free;

	call_begin(row, "free", (uintptr_t)function);
	function(block);
	call_end();
	return call.steps;
}

void meter_interrupt(unsigned long step, void (*work)(void))
{
	interrupt_step = step;
	interrupt = work;
}

void meter_start(void)
{
	const char *top = getenv("top_srcdir");
	char path[PATH_MAX];
	Dl_info preload;
	int file;

	step_init(count);
	snprintf(path, sizeof(path), "%s/man/tlsf-bound.7", top ? top : ".");
	file = open(path, O_RDONLY);
	expect(file >= 0 && read(file, manual, sizeof(manual) - 1) > 0);
	close(file);
	room = ROOM_UNOPTIMISED;
	if (meter_free(CACHED, NULL) <= OPTIMISED_FREE_MOST)
		room = ROOM;
	if (case_argument && !strcmp(case_argument, "trace")) {
		expect(dladdr((void *)malloc, &preload));
		base = (uintptr_t)preload.dli_fbase;
	}
}
