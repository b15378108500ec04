/* SPDX-License-Identifier: MIT */
/*
 * Steps through one call on x86-64, where the trap flag raises a signal for
 * each instruction.
 */
#ifndef BOUND_TRAP_H
#define BOUND_TRAP_H

#include <signal.h>
#include <x86intrin.h>

#define TRAP_FLAG 0x100

static volatile greg_t entry, entry_stack, steps;

/* Counts from the entry until the return address has left the stack. */
static void on_step(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)signal;
	(void)info;
	if (!steps && registers[REG_RIP] != entry)
		return;
	if (!steps)
		entry_stack = registers[REG_RSP];
	if (registers[REG_RSP] <= entry_stack)
		steps++;
	else
		registers[REG_EFL] &= ~TRAP_FLAG;
}

/* The caller calls @function next. */
static inline __attribute__((always_inline)) void step_through(void *function)
{
	static const struct sigaction action = { .sa_sigaction = on_step,
						 .sa_flags = SA_SIGINFO };

	sigaction(SIGTRAP, &action, NULL);
	steps = 0;
	entry = (greg_t)function;
	__writeeflags(__readeflags() | TRAP_FLAG);
}

#endif
