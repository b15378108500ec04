// SPDX-License-Identifier: MIT
/* Decides where huge pages pay. Threads race on these hints, and do no harm. */
#include "huge.h"

#include "../os/settings.h"
#include "../os/system.h"
#include "core/pool.h"
#include "resident.h"

/* Half a huge page lies unused on average, which a smaller heap would feel. */
#define HEAP_LEAST (8 * MIB)

/* Dense blocks get none just after sparse ones, which would land in it too. */
#define DEBT_MOST MIB

/* Freed blocks are looked at only when their pages are likely to be purged. */
#define RETAINED_LEAST (16 * MIB)
#define BYTES_PER_LOOK (2 * MIB)
#define SAMPLES 4

/* In microseconds: what populating saves over a fault for each small page. */
#define TRAPS_TIME 400
#define POPULATE_TIME_USUAL 600
#define SAVINGS_MOST 50000

/* Each advised run costs two of vm.max_map_count. */
#define ADVISED_SHARE 2048

/*
 * A larger block may be used sparsely, so it gets huge pages only on credit.
 * Blocks that are found full earn it. One that is not wipes it out and leaves a
 * fine, so that a size which is sparse one time in five never has any. Each
 * power of two has its own account, and all mappings have the last.
 */
#define ACCOUNTS 26
#define FINE_FACTOR 4
#define FINES_MOST (16 * MIB)
#define CREDIT_LEAST (HUGE_PAGE / 4)

static struct account {
	size_t credit;
	size_t fines;
	size_t unjudged; /* Earned by fresh pages, so churn makes no calls. */
} accounts[ACCOUNTS] LARGE;

/* The latest such block on fresh pages, while there is only one thread. */
static struct latest {
	struct range block;
	size_t earnings; /* If it turns out full. */
	size_t bytes;	 /* Of fresh pages, that it stands for. */
} latest;

static size_t debt;

/* Microseconds gained so far over plain faults. Negative after slow ones. */
static long savings;
static long populate_time;

/* By mlockall(), or for pages of another size. */
static bool is_off;

static bool is_wanted(void)
{
	return !settings.no_huge_pages && !peek(settings.reserve) &&
	       !settings_keep_all() && settings_are_known() && !peek(is_off);
}

/* Which blocks are dense */

static struct account *account_for(size_t size)
{
	return &accounts[min_size(highest_bit(size - 1), ACCOUNTS - 1)];
}

/* Takes up to @bytes off @counter, and returns the rest of @bytes. */
static size_t take_off(size_t *counter, size_t bytes)
{
	size_t before = peek(*counter);

	if (before)
		poke(*counter, excess(before, bytes));
	return excess(bytes, before);
}

void huge_forget(void)
{
	for (size_t i = 0; i < ACCOUNTS; i++)
		poke(accounts[i].credit, 0);
}

/*
 * One sample from each quarter, but for the ends, which even a sparse block may
 * have written. The last quarter comes first, as buffers fill from the front.
 * Parts may be protected, even of a block that is being freed.
 */
static bool looks_full(struct range block)
{
	size_t random = block.start + peek(page_usage.retained);
	size_t part = excess(range_size(block), 3 * ZEROS_STEP) / SAMPLES;

	for (size_t i = SAMPLES; part && i--;) {
		uintptr_t at = block.start + ZEROS_STEP + i * part;

		random = seal_mix(random, i);
		at += random % part;
		if (!system_is_readable(range_at(at, ZEROS_STEP)) ||
		    is_zeros((const char *)at))
			return false;
	}
	return part;
}

/* @block stands for @bytes of its like. Credit rises no further than @most. */
static void judge(struct range block, size_t bytes, size_t earnings,
		  size_t most)
{
	struct account *account = account_for(range_size(block));
	size_t fine = FINE_FACTOR * min_size(bytes, SIZE_MAX / 8);

	if (looks_full(block)) {
		earnings = excess(earnings,
				  bytes - take_off(&account->fines, bytes));
		poke(account->credit,
		     min_size(peek(account->credit) + earnings, most));
		return;
	}
	poke(account->credit, 0);
	poke(account->fines,
	     min_size(peek(account->fines) + fine, max_size(fine, FINES_MOST)));
}

void huge_note_freed(struct range block)
{
	size_t size = range_size(block), retained = peek(page_usage.retained);
	size_t *unjudged = &account_for(size)->unjudged;
	size_t bytes = max_size(size, BYTES_PER_LOOK);

	if (retained + size < RETAINED_LEAST || !peek(*unjudged) ||
	    seal_mix(block.start, retained) % BYTES_PER_LOOK >= size ||
	    !is_wanted())
		return;
	take_off(unjudged, bytes);
	judge(block, bytes, bytes,
	      bytes + excess(peek(page_usage.peak_used), page_usage_now()));
}

void huge_note_gone(struct range range)
{
	if (__libc_single_threaded && latest.block.end > range.start &&
	    latest.block.start < range.end)
		latest.bytes = 0;
}

/*
 * Whether @bytes of fresh pages, for @block and its like, will be filled.
 *
 * A heap that only grows frees nothing to learn from, so the block before this
 * one is judged while it lives. Another thread could protect it between the
 * kernel's answer and the look, so that is done only if there is none (P5). It
 * earns a third of its size, so a wrong guess costs at most half again.
 */
static bool will_be_dense(struct range block, size_t bytes, bool zeroed)
{
	struct account *account = account_for(range_size(block));
	size_t *credit = &account->credit;
	bool dense = range_size(block) <= DENSE_BLOCK_MAX;

	if (!dense && !zeroed) {
		size_t spent = 0;

		poke(account->unjudged,
		     min_size(peek(account->unjudged) + 2 * bytes,
			      peek(page_usage.peak_used) + bytes));
		if (__libc_single_threaded && latest.bytes)
			judge(latest.block, latest.bytes, latest.earnings,
			      SIZE_MAX / 2);
		dense = peek(*credit) >= max_size(bytes / 3 * 2, CREDIT_LEAST);
		if (dense)
			spent = bytes - take_off(credit, bytes);
		if (__libc_single_threaded)
			latest = (struct latest){ block, spent + bytes / 3,
						  bytes };
	}
	if (dense)
		return take_off(&debt, bytes / 2);
	poke(debt, min_size(peek(debt) + bytes, DEBT_MOST));
	return false;
}

/* Faulting in */

/*
 * A huge page is several times quicker than small ones, unless the kernel must
 * compact memory for it, or a host must back it. So slow ones may spend only
 * what has been saved. Meanwhile small pages are populated, which saves a
 * little and shows what they cost. Returns whether huge pages pay just now.
 */
static bool fault_in(uintptr_t start)
{
	bool huge = peek(savings) >= 0;
	long time, plain = peek(populate_time);

	if (system_page_size() != 4 * KIB || system_is_locked(start)) {
		poke(is_off, true);
		return false;
	}
	time = system_fault_in(start, huge);
	if (time < 0) {
		poke(savings, peek(savings) + (huge ? 0 : TRAPS_TIME));
		return false;
	}
	if (!huge)
		poke(populate_time, plain = time);
	plain = TRAPS_TIME + (plain ? plain : POPULATE_TIME_USUAL);
	poke(savings, peek(savings) + plain - time);
	if (peek(savings) > SAVINGS_MOST)
		poke(savings, SAVINGS_MOST);
	return huge && time < plain;
}

static uint64_t is_fresh(const struct row *row)
{
	return is_mapped(row) & is_clean(row);
}

/* The last place for a huge page that starts in @run, or 0. */
static uintptr_t last_fresh_place(struct range run)
{
	uintptr_t at = round_down(run.end - 1, HUGE_PAGE);

	for (; at - run.start < range_size(run); at -= HUGE_PAGE) {
		size_t beyond = excess(at + HUGE_PAGE, run.end);

		if (stretch_after(at, HUGE_PAGE, is_fresh) == HUGE_PAGE &&
		    stretch_after(run.end, beyond, is_free) == beyond)
			return at;
	}
	return 0;
}

/* Only one is faulted in here, to keep the call short. */
bool huge_prepare(struct range run, struct range block, bool zeroed)
{
	struct range before = { round_up(run.start, HUGE_PAGE), 0 };

	if (peek(page_usage.peak_held) < HEAP_LEAST || !is_wanted())
		return false;
	before.end = last_fresh_place(run);
	if ((!before.end && !page_passes(run.end - PAGE_BYTES, is_clean)) ||
	    !will_be_dense(block, range_size(run), zeroed) || !before.end ||
	    !fault_in(before.end) || !range_size(before) ||
	    range_size(run) < peek(page_usage.held) / ADVISED_SHARE)
		return false;
	system_advise_huge(before, true);
	return true;
}

void huge_withdraw(struct range run)
{
	system_advise_huge((struct range){ round_up(run.start, HUGE_PAGE),
					   round_down(run.end, HUGE_PAGE) },
			   false);
}

/* All of a mapping gets the same advice, or mremap() could not move it. */
bool huge_prepare_mapping(struct range mapping, bool zeroed)
{
	if (!is_wanted() ||
	    !will_be_dense(mapping, range_size(mapping), zeroed))
		return false;
	system_advise_huge(mapping,
			   fault_in(round_up(mapping.start, HUGE_PAGE)));
	return true;
}

/* A full block that at most doubles is likely to be filled further. */
bool huge_prepare_growth(struct range mapping, size_t old_size)
{
	uintptr_t next = round_up(mapping.start + old_size, HUGE_PAGE);

	if (old_size < HEAP_LEAST || range_size(mapping) > 2 * old_size ||
	    next + HUGE_PAGE > mapping.end || !is_wanted() ||
	    !looks_full(range_at(mapping.start, old_size)))
		return false;
	system_advise_huge(mapping, fault_in(next));
	return true;
}

/* The copy will touch every page, if the block is full. */
bool huge_prepare_copy(struct range run, const char *block)
{
	return range_size(run) >= HUGE_PAGE && is_wanted() &&
	       looks_full(range_at((uintptr_t)block, range_size(run))) &&
	       huge_prepare_dense(run);
}
