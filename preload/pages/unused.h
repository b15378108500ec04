/* SPDX-License-Identifier: MIT */
/*
 * The top of a reserve that has never been used. A fork would make it
 * copy-on-write, and the parent would then have to copy it all, though it is
 * only zeros. So for the time of a fork it is withheld: the child is to get
 * fresh zeros there. The pages stay free, and whoever takes some exempts them.
 */
#ifndef PRELOAD_UNUSED_H
#define PRELOAD_UNUSED_H

#include "../os/shared.h"

/* One word, so that one fork at a time has it: the first row, and the rows. */
extern HIDDEN shared_t withheld_rows;

/*
 * Odd while pages are being claimed to be withheld, which splits the free ones.
 */
extern HIDDEN shared_t withholding_phase;

/* Whether a search that began in @phase may have missed a place. */
static inline bool unused_may_have_hidden(uint64_t phase)
{
	return (phase | 1) <= shared_load(&withholding_phase);
}

/*
 * A request that would otherwise fail waits for that to end. False if in vain.
 */
bool unused_await(void);

/* Returns whether it did. Then unused_restore() follows in both processes. */
bool unused_withhold(void);
void unused_restore(void);

void unused_exempt(struct range run);

static inline void unused_note_taken(struct range run)
{
	if (unlikely(shared_load(&withheld_rows)))
		unused_exempt(run);
}

#endif
