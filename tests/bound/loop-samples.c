// SPDX-License-Identifier: MIT
/*
 * Usage: loop-samples FUNCTION
 *
 * Loops for loop-bound. Those in assembly have known answers, and those in C
 * show what becomes of source functions. Runs one, and prints the address of
 * each instruction that it took.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "trap.h"

#define SAMPLE(name)                               \
	__attribute__((noinline)) void name(void); \
	void name(void)
#define ASSEMBLY(name, text)                                                  \
	__asm__(".text; .globl " #name "; .type " #name ", @function; " #name \
		": " text)
#define INLINE static inline __attribute__((always_inline)) void

/* 1 + 10 * 3 + 1. */
ASSEMBLY(counted, "mov $10, %ecx; 1: nop; dec %ecx; jnz 1b; ret");

/* 1 + 10 * (1 + 32 + 2) + 1. */
ASSEMBLY(calling, "mov $10, %edx; 1: call counted; dec %edx; jnz 1b; ret");

/* 1 + 10 * (2 + 1 + 32 + 1) + 2 + 1: the test comes once more than the call. */
ASSEMBLY(tested_first,
	 "mov $10, %edx; 1: dec %edx; js 2f; call counted; jmp 1b; 2: ret");

/* Entered in the middle, which makes it no natural loop. */
ASSEMBLY(two_ways_in, "mov $10, %ecx; test %ecx, %ecx; jnz 2f;"
		      "1: nop; nop; 2: nop; dec %ecx; jnz 1b; ret");

/* 3 rounds of 4 rounds. */
ASSEMBLY(nested, "mov $3, %edx; 1: mov $4, %ecx; 2: nop; dec %ecx; jnz 2b;"
		 "dec %edx; jnz 1b; ret");

static volatile int five = 5, seven = 7, never;
static void (*volatile pointer)(void);

INLINE inner(void)
{
	for (int i = 0; i < seven; i++)
		__asm__ volatile(".rept 50; nop; .endr");
}

SAMPLE(outer)
{
	for (int i = 0; i < five; i++)
		inner();
}

INLINE rare(void)
{
	while (never)
		outer();
}

SAMPLE(guarded)
{
	if (never)
		rare();
	inner();
}

SAMPLE(pointing)
{
	pointer();
	never = 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
SAMPLE(recursing)
{
	if (never)
		recursing();
	never = 0;
}

int main(int argc, char **argv)
{
	void (*sample)(void) = argc == 2 ? dlsym(RTLD_DEFAULT, argv[1]) : NULL;

	if (!sample)
		return 2;
	pointer = outer;
	step_through(sample);
	sample();
	for (greg_t i = 0; i < steps; i++)
		printf(" %llx", addresses[i]);
	puts("");
	return 0;
}
