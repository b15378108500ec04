/* SPDX-License-Identifier: MIT */
/* Counts a call's instructions, on QEMU's mps2-an385 with -icount shift=10. */
#ifndef TESTS_FIRMWARE_COUNTER_H
#define TESTS_FIRMWARE_COUNTER_H

#include <stdio.h>
#include <stdlib.h>

#include "systick.h"

#define NS_PER_TICK 40
#define NS_PER_INSTRUCTION 1024

static unsigned long overhead;

/*
 * Calls @call with @words, and leaves its result in the first. Never inlined,
 * so that its own share is constant.
 */
static __attribute__((noipa)) unsigned long count(void *call,
						  uintptr_t words[3])
{
	uintptr_t (*function)(uintptr_t, uintptr_t, uintptr_t) = call;
	uint32_t before = SYSTICK->value;
	uint32_t ticks;

	words[0] = function(words[0], words[1], words[2]);
	ticks = (before - SYSTICK->value) & SYSTICK_MAX;
	return (ticks * NS_PER_TICK + NS_PER_INSTRUCTION / 2) /
		       NS_PER_INSTRUCTION -
	       overhead;
}

static __attribute__((naked)) void one_instruction(void)
{
	__asm__("bx lr");
}

static __attribute__((naked)) void hundred_instructions(void)
{
	__asm__(".rept 99\n\tnop\n\t.endr\n\tbx lr");
}

static void counter_start(void)
{
	uintptr_t words[3] = { 0 };

	systick_start(SYSTICK_MAX, 0);
	overhead = count(one_instruction, words) - 1;
	if (count(hundred_instructions, words) != 100) {
		puts("the clock does not count instructions");
		exit(EXIT_FAILURE);
	}
}

#endif
