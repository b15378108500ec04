// SPDX-License-Identifier: MIT
/* Decides where huge pages pay. Threads race on these hints, and do no harm. */
#include "huge.h"

#include "../os/settings.h"
#include "../os/system.h"
#include "pool.h"
#include "resident.h"

/* Half a huge page lies unused on average, which a smaller heap would feel. */
#define HEAP_LEAST (16 * MIB)

/* Small blocks get no huge page while this much of larger ones is recent. */
#define DEBT_MOST ((ptrdiff_t)MIB)

/* Freed blocks are looked at only when their pages are likely to be purged. */
#define RETAINED_LEAST (16 * MIB)
#define BYTES_PER_SAMPLE (2 * MIB)
#define SAMPLES_MOST 8

/* Small pages would have been quicker than this. */
#define SLOW_NANOSECONDS 2000000
#define PAUSE_MOST 1024

/*
 * A large block may be used sparsely, so it gets huge pages only on credit: the
 * bytes of such blocks that were found in use when they were freed. Without any
 * it runs up a debt, as it could land in a huge page made for small blocks.
 */
static ptrdiff_t credit;

/* After a slow fault so many chances are passed over, twice as many each time.
 */
static size_t pause_length, pause_left;

static bool is_wanted(void)
{
	return !settings.no_huge_pages && !peek(settings.reserve) &&
	       !settings_keep_all() && settings_are_known();
}

/* Credit never makes more resident than has been before. */
static void credit_add(ptrdiff_t bytes)
{
	ptrdiff_t most = (ptrdiff_t)excess(peek(page_usage.peak_held),
					   peek(page_usage.held)) +
			 (bytes > 0 ? bytes : 0);

	bytes += peek(credit);
	poke(credit, bytes < -DEBT_MOST ? -DEBT_MOST :
		     bytes > most	? most :
					  bytes);
}

/* One look for every BYTES_PER_SAMPLE, but only so many in one block. */
void huge_note_freed(const char *block, size_t size)
{
	size_t retained = peek(page_usage.retained);
	size_t random = seal_mix((uintptr_t)block, retained);
	size_t samples =
		min_size((size + random % BYTES_PER_SAMPLE) / BYTES_PER_SAMPLE,
			 SAMPLES_MOST);
	ptrdiff_t sum = 0;

	if (!samples || retained + size < RETAINED_LEAST || !is_wanted())
		return;
	for (size_t i = 0; i < samples; i++) {
		random = seal_mix(random, i);
		sum += is_zeros(block + random % (size - 2 * ZEROS_STEP) +
				ZEROS_STEP) ?
			       -4 :
			       1;
	}
	credit_add(sum < 0 ? -(ptrdiff_t)size :
			     2 * sum *
				     (ptrdiff_t)max_size(size / samples,
							 BYTES_PER_SAMPLE));
}

static uint64_t is_fresh(const struct row *row)
{
	return is_mapped(row) & is_clean(row);
}

/* Returns whether it was done, and quickly. */
static bool huge_fault(uintptr_t start)
{
	if (peek(pause_left)) {
		poke(pause_left, excess(peek(pause_left), 1));
	} else if (system_fault_huge_page(start) > SLOW_NANOSECONDS) {
		poke(pause_length,
		     clamp_size(2 * peek(pause_length), 1, PAUSE_MOST));
		poke(pause_left, peek(pause_length));
	} else {
		poke(pause_length, peek(pause_length) / 2);
		return true;
	}
	return false;
}

void huge_prepare(struct range run, size_t size, bool zeroed)
{
	ptrdiff_t bytes = (ptrdiff_t)range_size(run), before = peek(credit);
	bool dense = size <= DENSE_BLOCK_MAX;

	if (peek(page_usage.peak_held) < HEAP_LEAST || !is_wanted() ||
	    !page_passes(run.end - PAGE_BYTES, is_clean))
		return;
	if (!dense || before < 0)
		credit_add(dense ? bytes / 2 : -bytes);
	if (dense ? before < 0 : zeroed || before < bytes)
		return;
	for (uintptr_t at = round_up(run.start, HUGE_PAGE); at < run.end;
	     at += HUGE_PAGE) {
		size_t beyond = excess(at + HUGE_PAGE, run.end);

		if (stretch_after(at, HUGE_PAGE, is_fresh) == HUGE_PAGE &&
		    stretch_after(run.end, beyond, is_free) == beyond)
			huge_fault(at);
	}
}

/* Too large to fault in ahead. The advice stays, and goes with the mapping. */
void huge_prepare_mapping(struct range mapping)
{
	ptrdiff_t bytes = (ptrdiff_t)range_size(mapping);

	if (!is_wanted() || peek(credit) < bytes / 2)
		return;
	credit_add(-bytes / 2);
	system_advise_huge(mapping,
			   huge_fault(round_up(mapping.start, HUGE_PAGE)));
}
