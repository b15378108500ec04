/* SPDX-License-Identifier: MIT */
/*
 * How much free memory to keep resident. The budget starts small, grows when
 * the program takes back memory that it was using before, and shrinks when
 * what is kept lies idle. It reads no clock.
 */
#ifndef PRELOAD_BUDGET_H
#define PRELOAD_BUDGET_H

#include "base.h"

struct usage {
	size_t held; /* By heaps and huge blocks. */
	size_t peak_held;
	size_t warm; /* Free and resident, outside the reserve. */
};

extern HIDDEN struct usage usage;

/* What the program has earned, and a share of what it holds. */
size_t budget_now(void);
size_t budget_earned(void);

/* Call before @size bytes that are not resident come into use. */
void budget_note_fresh(size_t size);

/* @size bytes more are held, @was_warm if they count in usage.warm. */
void budget_note_taken(size_t size, bool was_warm);
void budget_note_given(size_t size, bool now_warm);

/* Memory went back to the system. */
void budget_note_released(void);

/* The system would not drop @size bytes, so do not keep asking. */
void budget_note_refused(size_t size);

/* The heaps have been entered @calls more times. */
void budget_tick(size_t calls);

#endif
