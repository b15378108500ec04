// SPDX-License-Identifier: MIT
/*
 * Has the allocator's names and shape, for the tests of tlsf-bound. It is never
 * run. -DFLAW=FUNCTION makes free() call one of the samples below.
 */
#include <stddef.h>
#include <string.h>

#define SAMPLE static __attribute__((used, noinline))
#define RUN(text) __asm__ volatile(text)
#define NOPS(count) RUN(".rept " #count "\n\tnop\n\t.endr")
#define ALIAS(name, target) void name(void) __attribute__((alias(#target)))

#ifndef FLAW
#define FLAW sound
#endif

static volatile int input;
static int shared;
static void (*volatile pointer)(void);

SAMPLE void looping(void)
{
	while (input)
		NOPS(1);
}

/* Every cut point loops, so the proof fails if one of them is entered. */

SAMPLE void shared_heap_serve(void)
{
	looping();
}

SAMPLE void outgrown(void) __asm__("outgrown_serve.part.0");
SAMPLE void outgrown(void)
{
	looping();
	NOPS(1);
}

SAMPLE _Noreturn void misuse(void) __asm__("tlsf_report_misuse.isra.0");
SAMPLE _Noreturn void misuse(void)
{
	for (;;)
		NOPS(1);
}

SAMPLE void bulk_zero(void)
{
	looping();
	NOPS(2);
}

SAMPLE __attribute__((cold)) void seldom(void)
{
	NOPS(100);
}

/* Its array gives it a call of __stack_chk_fail(). */
SAMPLE void guarded(void)
{
	volatile int array[64];

	array[input] = 0;
	input = array[0];
}

SAMPLE void sound(void)
{
	NOPS(1);
}

SAMPLE void too_long(void)
{
	NOPS(600);
}

SAMPLE void recursing(void)
{
	if (input)
		recursing();
	NOPS(1);
}

SAMPLE void calling_pointer(void)
{
	pointer();
	NOPS(1);
}

SAMPLE void tail_calling_pointer(void)
{
	pointer();
}

SAMPLE void calling_libc(void)
{
	memset(&shared, 0, input);
	NOPS(1);
}

/* On AArch64 the flags make this a retry loop, a call or one instruction. */
SAMPLE void exchanging(void)
{
	input = __atomic_exchange_n(&shared, 1, __ATOMIC_ACQ_REL);
}

SAMPLE void always_outgrown(void)
{
	outgrown();
}

SAMPLE void trapping(void)
{
	__builtin_trap();
}

#ifdef __x86_64__

SAMPLE void calling_kernel(void)
{
	RUN("syscall");
}

SAMPLE void repeating(void)
{
	RUN("rep stosb");
}

/* In assembly, since a compiler would drop the loop behind the call. */
SAMPLE void looping_past_no_return(void)
{
	RUN("jz 2f; call trapping; 1: jmp 1b; 2:");
}

#else

SAMPLE void calling_kernel(void)
{
	RUN("svc 0");
}

/* This is setp, which an assembler knows only if it is told of FEAT_MOPS. */
SAMPLE void repeating(void)
{
	RUN(".inst 0x19c20420");
}

SAMPLE void looping_past_no_return(void)
{
	RUN("b.eq 2f; bl trapping; 1: b 1b; 2:");
}

/* Each branch leads to 100 instructions that no other way reaches. */
SAMPLE void branching(void)
{
	RUN(".irp branch, b.ne, \"cbz x0,\", \"cbnz w0,\", \"tbz w0, #1,\", "
	    "\"tbnz x0, #40,\"\n"
	    "\\branch 1f; b 2f; 1:\n.rept 100\nnop\n.endr\n2:\n"
	    ".endr");
}

SAMPLE void returning_elsewhere(void)
{
	RUN("ret x1");
}

/* These are retaa, blraaz x1 and braaz x1. */

SAMPLE void returning_signed(void)
{
	RUN(".inst 0xd65f0bff; 1: b 1b");
}

SAMPLE void calling_signed(void)
{
	RUN(".inst 0xd63f083f");
}

SAMPLE void jumping_signed(void)
{
	RUN(".inst 0xd61f083f");
}

#endif

/* The longest path has 300 nops, of which GCC moves 100 to serve.cold. */
SAMPLE void serve(void)
{
	if (input == 1) {
		shared_heap_serve();
		NOPS(1000);
	}
	if (input == 2)
		outgrown();
	if (input == 3)
		misuse();
	if (input == 4) {
		seldom();
		NOPS(100);
	}
	bulk_zero();
	guarded();
	NOPS(100);
}

SAMPLE void release(void)
{
	FLAW();
	NOPS(1);
}

/* This is within the longer limit alone. */
SAMPLE void serve_twice(void)
{
	serve();
	serve();
}

ALIAS(tlsf_thread_reserve, looping);
ALIAS(__libc_malloc, serve);
ALIAS(malloc, serve);
ALIAS(free, release);
ALIAS(free_sized, sound);
ALIAS(malloc_usable_size, sound);
ALIAS(calloc, serve_twice);
ALIAS(realloc, serve_twice);
ALIAS(memalign, serve);
