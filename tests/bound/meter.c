// SPDX-License-Identifier: MIT
/* Steps through a call, and holds it to a limit or to the manual's figure. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "../preload/case.h"
#include "../preload/step.h"
#include "meter.h"

/*
 * A call may take this many times the longest that the manual has on record,
 * which allows for other compilers and flags.
 */
#define MARGIN 2

#define ROOM_OPTIMISED (sizeof(void *) == 8 ? 1 : 2)
#define ROOM_UNOPTIMISED 8

/* The preload may have other flags than this file, and free(NULL) tells. */
#define OPTIMISED_FREE_MOST 48

static char manual[32 * KIB];
static unsigned int room;

static struct {
	uintptr_t entry, stack;
	unsigned long steps, limit;
	bool returned;
} volatile call;

static unsigned long interrupt_step;
static void (*interrupt)(void);

/* The call has returned once its return address has left the stack. */
static void count(uintptr_t address)
{
	if (!call.steps && address != call.entry)
		return;
	if (!call.steps)
		call.stack = step_stack();
	if (step_stack() > call.stack)
		call.returned = true;
	if (call.returned)
		return;
	expect_le(++call.steps, call.limit);
	if (call.steps == interrupt_step) {
		interrupt_step = 0;
		interrupt();
	}
}

static void call_begin(void *function, unsigned long limit)
{
	call.entry = (uintptr_t)function;
	call.steps = 0;
	call.returned = false;
	call.limit = limit;
	step(true);
}

unsigned long meter_end(void)
{
	step(false);
	expect(call.returned);
	return call.steps;
}

static bool preload_is_optimised(void)
{
	void (*volatile function)(void *) = free;

	call_begin(function, INT_MAX);
	function(NULL);
	return meter_end() <= OPTIMISED_FREE_MOST;
}

void meter_start(void)
{
	const char *top = getenv("top_srcdir");
	char path[PATH_MAX];
	int file;

	step_init(count);
	step_over_bulk_work();
	snprintf(path, sizeof(path), "%s/man/tlsf-bound.7", top ? top : ".");
	file = open(path, O_RDONLY);
	expect(file >= 0 && read(file, manual, sizeof(manual) - 1) > 0);
	close(file);
	room = preload_is_optimised() ? ROOM_OPTIMISED : ROOM_UNOPTIMISED;
}

unsigned int meter_room(void)
{
	if (!room)
		meter_start();
	return room;
}

void meter_begin(void *function, unsigned long limit)
{
	if (!room)
		meter_start();
	call_begin(function, limit);
}

/* Reads a number such as "12,000". */
static unsigned long read_figure(const char *text)
{
	unsigned long figure = 0;

	for (; *text == ',' || (*text >= '0' && *text <= '9'); text++) {
		if (*text != ',')
			figure = 10 * figure + (*text - '0');
	}
	expect(figure);
	return figure;
}

static unsigned long limit_for(const char *row, const char *name)
{
	const char *text;
	char start[64];

	snprintf(start, sizeof(start), "\n%s|%s|", row, name);
	text = strstr(manual, start);
	expect(text);
	return MARGIN * room * read_figure(text + strlen(start));
}

void *meter_malloc(const char *row, size_t size)
{
	void *block;

	meter_begin(malloc, limit_for(row, "malloc"));
	block = malloc(size);
	meter_end();
	return block;
}

unsigned long meter_free(const char *row, void *block)
{
	meter_begin(free, limit_for(row, "free"));
	free(block);
	return meter_end();
}

void meter_interrupt(unsigned long step, void (*work)(void))
{
	interrupt_step = step;
	interrupt = work;
}
