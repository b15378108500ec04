/* SPDX-License-Identifier: MIT */
/* The timer that every emulated Cortex-M has. It counts down. */
#ifndef TESTS_FIRMWARE_SYSTICK_H
#define TESTS_FIRMWARE_SYSTICK_H

#include <stdint.h>

struct systick {
	uint32_t control;
	uint32_t reload;
	uint32_t value;
};

#define SYSTICK ((volatile struct systick *)0xe000e010)
#define SYSTICK_MAX 0xffffff
#define SYSTICK_ENABLE 1
#define SYSTICK_INTERRUPT 2
#define SYSTICK_CORE_CLOCK 4

static inline void systick_start(uint32_t reload, uint32_t flags)
{
	SYSTICK->reload = reload;
	SYSTICK->value = 0;
	SYSTICK->control = SYSTICK_ENABLE | SYSTICK_CORE_CLOCK | flags;
}

/* PENDSTCLR, in the interrupt control and state register. */
static inline void systick_clear_pending(void)
{
	*(volatile uint32_t *)0xe000ed04 = 1 << 25;
}

#endif
