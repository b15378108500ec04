// SPDX-License-Identifier: MIT
/* Functions whose bound, or lack of one, is known. They are never run. */

#define SAMPLE static __attribute__((used, noinline))
#define NOP "nop\n"
#define TEN(text) text text text text text text text text text text
#define RUN(text) __asm__ volatile(text)

static volatile int input;
static void (*volatile pointer)(void);

SAMPLE void straight(void)
{
	RUN(TEN(TEN(NOP)));
}

SAMPLE void branching(void)
{
	if (input)
		RUN(TEN(TEN(NOP)));
	else
		RUN(TEN(NOP));
	if (input)
		RUN(TEN(NOP NOP));
	else
		RUN(TEN(TEN(NOP NOP)));
}

SAMPLE void calling(void)
{
	straight();
	straight();
	straight();
}

SAMPLE void looping(void)
{
	while (input)
		RUN(NOP);
}

SAMPLE void calling_loop(void)
{
	looping();
	RUN(NOP);
}

SAMPLE void tail_calling_loop(void)
{
	if (input)
		looping();
}

SAMPLE void looping_round_call(void)
{
	while (input)
		looping();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
SAMPLE void recursing(void)
{
	if (input)
		recursing();
	RUN(NOP);
}

SAMPLE void calling_pointer(void)
{
	pointer();
	RUN(NOP);
}

SAMPLE void tail_calling_pointer(void)
{
	pointer();
}

/* A loop in one instruction, or a jump through a table. */
SAMPLE void disguised(void)
{
#ifdef __x86_64__
	RUN("rep stosb");
#else
	RUN("tbb [pc, r0]");
#endif
}

int main(void)
{
	return 0;
}
