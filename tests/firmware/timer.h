/* SPDX-License-Identifier: MIT */
/* A timer interrupt on QEMU's boards, for an image linked with picolibc. */
#ifndef TESTS_FIRMWARE_TIMER_H
#define TESTS_FIRMWARE_TIMER_H

#include <stdint.h>
#include <stdlib.h>

/* The includer's handler. It calls timer_arm() or timer_stop(). */
static void timer_expired(void);

#ifdef __riscv
#define MTIME (*(volatile uint64_t *)0x200bff8)
#define MTIMECMP (*(volatile uint64_t *)0x2004000)
#define CAUSE_TIMER 0x80000007
#define CSR(instruction) \
	".option push\n.option arch, +zicsr\n" instruction "\n.option pop"

static __attribute__((interrupt, aligned(4))) void trap(void)
{
	uint32_t cause;

	__asm__ volatile(CSR("csrr %0, mcause") : "=r"(cause));
	if (cause != CAUSE_TIMER)
		_Exit(EXIT_FAILURE);
	timer_expired();
}

static inline void timer_arm(uint32_t ticks)
{
	MTIMECMP = MTIME + ticks;
}

static inline void timer_start(uint32_t ticks)
{
	timer_arm(ticks);
	__asm__ volatile(CSR("csrw mtvec, %0\ncsrs mie, %1\ncsrsi mstatus, 8")
			 :
			 : "r"(trap), "r"(0x80)
			 : "memory");
}

static inline void timer_stop(void)
{
	MTIMECMP = INT64_MAX;
}
#else
#include "systick.h"

void arm_systick_isr(void);

void arm_systick_isr(void)
{
	timer_expired();
}

/* Drops the interrupt that may have come due while the handler ran. */
static inline void timer_arm(uint32_t ticks)
{
	systick_start(ticks, SYSTICK_INTERRUPT);
	systick_clear_pending();
}

static inline void timer_start(uint32_t ticks)
{
	timer_arm(ticks);
}

static inline void timer_stop(void)
{
	SYSTICK->control = 0;
	systick_clear_pending();
}
#endif

#endif
