// SPDX-License-Identifier: MIT
/* Decides where huge pages pay. Threads race on these hints, and do no harm. */
#include "huge.h"

#include "../os/settings.h"
#include "../os/system.h"
#include "pool.h"
#include "resident.h"

/* Half a huge page lies unused on average, which a smaller heap would feel. */
#define HEAP_LEAST (8 * MIB)

/*
 * Small blocks get no huge page just after larger ones, which would land in it.
 */
#define DEBT_MOST MIB

/* Freed blocks are looked at only when their pages are likely to be purged. */
#define RETAINED_LEAST (16 * MIB)
#define BYTES_PER_SAMPLE (2 * MIB)
#define SAMPLES_MOST 8

/* Small pages would have been quicker than this. */
#define SLOW_NANOSECONDS 2000000
#define PAUSE_MOST 1024

/*
 * A larger block may be used sparsely, so it gets huge pages only on credit:
 * the bytes of such blocks that were found full when they were freed. Each
 * power of two has its own account, and all mappings have the last.
 */
#define ACCOUNTS 26

static size_t credits[ACCOUNTS];
static size_t debt;

/*
 * After a slow fault so many chances are passed over, twice as many each time.
 */
static size_t pause_length, pause_left;

static bool is_wanted(void)
{
	return !settings.no_huge_pages && !peek(settings.reserve) &&
	       !settings_keep_all() && settings_are_known();
}

static size_t *account(size_t size)
{
	return &credits[min_size(highest_bit(size - 1), ACCOUNTS - 1)];
}

/* Returns whether there was @enough. */
static bool spend(size_t *credit, size_t bytes, size_t enough)
{
	size_t before = peek(*credit);

	if (before)
		poke(*credit, excess(before, bytes));
	return before >= enough;
}

void huge_forget(void)
{
	for (size_t i = 0; i < ACCOUNTS; i++)
		poke(credits[i], 0);
}

static bool looks_full(const char *block, size_t size, size_t samples)
{
	size_t random = (uintptr_t)block + peek(page_usage.retained);

	for (samples = min_size(samples, SAMPLES_MOST); samples; samples--) {
		random = seal_mix(random, samples);
		if (is_zeros(block + random % (size - 2 * ZEROS_STEP) +
			     ZEROS_STEP))
			return false;
	}
	return true;
}

/* One look for every BYTES_PER_SAMPLE, but only so many in one block. */
void huge_note_freed(const char *block, size_t size)
{
	size_t retained = peek(page_usage.retained), *credit = account(size);
	size_t random = seal_mix((uintptr_t)block, retained);
	size_t samples = (size + random % BYTES_PER_SAMPLE) / BYTES_PER_SAMPLE;
	size_t most =
		size + excess(peek(page_usage.peak_used), page_usage_now());

	if (!samples || retained + size < RETAINED_LEAST || !is_wanted())
		return;
	if (!looks_full(block, size, samples))
		most = 0;
	poke(*credit,
	     min_size(peek(*credit) + max_size(size, BYTES_PER_SAMPLE), most));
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
	size_t bytes = range_size(run);
	bool dense = size <= DENSE_BLOCK_MAX;

	if (peek(page_usage.peak_held) < HEAP_LEAST || !is_wanted() ||
	    !page_passes(run.end - PAGE_BYTES, is_clean))
		return;
	if (!dense)
		dense = spend(account(size), bytes, bytes / 2) && !zeroed;
	else if (spend(&debt, bytes / 2, 1))
		return;
	if (!dense) {
		poke(debt, min_size(peek(debt) + bytes, DEBT_MOST));
		return;
	}
	for (uintptr_t at = round_up(run.start, HUGE_PAGE); at < run.end;
	     at += HUGE_PAGE) {
		size_t beyond = excess(at + HUGE_PAGE, run.end);

		if (stretch_after(at, HUGE_PAGE, is_fresh) == HUGE_PAGE &&
		    stretch_after(run.end, beyond, is_free) == beyond)
			huge_fault(at);
	}
}

/* Too large to fault in ahead, so the advice stays while the block does. */
bool huge_prepare_mapping(struct range mapping, bool zeroed)
{
	size_t bytes = range_size(mapping);

	if (!spend(account(bytes), bytes, bytes / 2) || zeroed || !is_wanted())
		return false;
	system_advise_huge(mapping,
			   huge_fault(round_up(mapping.start, HUGE_PAGE)));
	return true;
}

/* The copy will touch every page, if the block is full. */
void huge_prepare_copy(struct range run, const char *block)
{
	if (range_size(run) >= HUGE_PAGE &&
	    looks_full(block, range_size(run), SAMPLES_MOST))
		huge_prepare(run, 0, false);
}

/* A full block that at most doubles is likely to be filled further. */
bool huge_prepare_growth(struct range mapping, size_t old_size)
{
	uintptr_t next = round_up(mapping.start + old_size, HUGE_PAGE);
	bool wanted = old_size >= HEAP_LEAST &&
		      range_size(mapping) <= 2 * old_size &&
		      next + HUGE_PAGE <= mapping.end && is_wanted() &&
		      looks_full((char *)mapping.start, old_size, SAMPLES_MOST);

	if (wanted)
		system_advise_huge(mapping, huge_fault(next));
	return wanted;
}
