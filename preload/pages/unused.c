// SPDX-License-Identifier: MIT
/* Withholds the unused top of the reserve from a fork, and restores it. */
#include "unused.h"

#include "../os/system.h"
#include "bitmap.h"
#include "rows.h"

/* Left out, so that threads that allocate meanwhile need no system call. */
#define LEFT_FREE (2 * MIB)

/* Pages are claimed while they are advised, but only this much at a time. */
#define STEP (8 * MIB)

/* The thread may be this one, in a crash handler: give up after a second. */
#define NAP_MICROSECONDS 100
#define NAPS_MOST 10000

shared_t withheld_rows;
shared_t withholding_phase;

static uint64_t is_unused(const struct row *row)
{
	return is_free(row) & is_clean(row) & ~is_unpinned(row);
}

static bool note_longest(struct range stretch, void *context)
{
	struct range *longest = context;

	if (range_size(stretch) > range_size(*longest))
		*longest = stretch;
	return false;
}

static struct range withheld_range(void)
{
	uint64_t rows = shared_load(&withheld_rows);

	return range_at((uintptr_t)(rows >> 32) * ROW_BYTES,
			(uint32_t)rows * ROW_BYTES);
}

/* Pages that were used and freed meanwhile lose nothing by being wiped. */
bool unused_withhold(void)
{
	struct range range = { 0, 0 };

	stretch_visit(is_unused, note_longest, &range);
	if (range_size(range) < 4 * LEFT_FREE || shared_load(&withheld_rows))
		return false;
	range = (struct range){ round_up(range.start + LEFT_FREE, HUGE_PAGE),
				round_down(range.end, ROW_BYTES) };
	if (!shared_swap(&withheld_rows, 0,
			 (uint64_t)(range.start / ROW_BYTES) << 32 |
				 range_size(range) / ROW_BYTES))
		return false;
	shared_add(&withholding_phase, 1);
	while (range_size(range)) {
		struct range part = range_at(range.start,
					     min_size(range_size(range), STEP));

		if (bitmap_claim(part)) {
			system_advise_fork(part, false);
			bitmap_release(part);
		}
		range.start = part.end;
	}
	shared_add(&withholding_phase, 1);
	return true;
}

bool unused_await(void)
{
	for (int naps = 0; shared_load(&withholding_phase) % 2; naps++) {
		if (naps == NAPS_MOST)
			return false;
		system_nap(NAP_MICROSECONDS);
	}
	return true;
}

/* A child may have lost the thread that was withholding. */
void unused_restore(void)
{
	if (!shared_load(&withheld_rows))
		return;
	shared_add(&withholding_phase, shared_load(&withholding_phase) % 2);
	system_advise_fork(withheld_range(), true);
	shared_clear(&withheld_rows, UINT64_MAX);
}

void unused_exempt(struct range run)
{
	struct range withheld = withheld_range();

	if (run.end > withheld.start && run.start < withheld.end)
		system_advise_fork(run, true);
}
