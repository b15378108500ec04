// SPDX-License-Identifier: MIT
#include "grains.h"

#define HINT_CHANGE ((uint32_t)1 << 16)

/* The part of @run in its first word: as a mask, and its length. */
static size_t run_head(struct run run, size_t *length)
{
	size_t offset = run.first % WORD_BITS;

	*length = min_size(run.count, WORD_BITS - offset);
	return SIZE_MAX >> (WORD_BITS - *length) << offset;
}

static struct run run_advance(struct run run, size_t length)
{
	return (struct run){ run.first + length, run.count - length };
}

static uint32_t hint_with(uint32_t hint, size_t longest)
{
	return ((hint + HINT_CHANGE) & ~(HINT_CHANGE - 1)) | (uint32_t)longest;
}

/* The hint comes second, so a search that missed the bits cannot lower it. */
void grains_put(struct grains *set, struct run run)
{
	uint32_t hint = peek(set->hint);
	size_t length;

	for (; run.count; run = run_advance(run, length))
		__atomic_fetch_or(&set->words[run.first / WORD_BITS],
				  run_head(run, &length), __ATOMIC_RELEASE);
	while (!__atomic_compare_exchange_n(&set->hint, &hint,
					    hint_with(hint, GRAINS), true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
}

size_t grains_count(const struct grains *set, size_t first, size_t most)
{
	size_t end = first + min_size(most, GRAINS - first);
	size_t at = first;

	while (at < end) {
		size_t gaps =
			~peek(set->words[at / WORD_BITS]) >> at % WORD_BITS;

		if (gaps) {
			at += lowest_bit(gaps);
			break;
		}
		at += WORD_BITS - at % WORD_BITS;
	}
	return min_size(at, end) - first;
}

size_t grains_count_before(const struct grains *set, size_t end, size_t most)
{
	size_t first = excess(end, most);
	size_t at = end;

	while (at > first) {
		size_t gaps = ~peek(set->words[(at - 1) / WORD_BITS])
			      << -at % WORD_BITS;

		if (gaps) {
			at -= WORD_BITS - 1 - highest_bit(gaps);
			break;
		}
		at = round_down(at - 1, WORD_BITS);
	}
	return end - max_size(at, first);
}

static bool word_claim(size_t *word, size_t mask)
{
	size_t bits = peek(*word);

	while ((bits & mask) == mask) {
		if (__atomic_compare_exchange_n(word, &bits, bits & ~mask, true,
						__ATOMIC_ACQUIRE,
						__ATOMIC_RELAXED))
			return true;
	}
	return false;
}

bool grains_claim(struct grains *set, struct run run)
{
	size_t length;

	for (struct run left = run; left.count;
	     left = run_advance(left, length)) {
		if (!word_claim(&set->words[left.first / WORD_BITS],
				run_head(left, &length))) {
			run.count -= left.count;
			grains_put(set, run);
			return false;
		}
	}
	return true;
}

/* Leaves set the bits that start @count set bits in a row. */
static size_t word_run_starts(size_t bits, size_t count)
{
	for (size_t length = 1; bits && length < count; length *= 2)
		bits &= bits >> min_size(length, count - length);
	return bits;
}

/* Where the lowest run of @count starts, or GRAINS. */
static size_t grains_find(const struct grains *set, size_t count)
{
	size_t carried = 0; /* The run that ends where this word starts. */

	for (size_t base = 0; base < GRAINS; base += WORD_BITS) {
		size_t bits = peek(set->words[base / WORD_BITS]);
		size_t low = ~bits ? lowest_bit(~bits) : WORD_BITS;
		size_t starts;

		if (carried + low >= count)
			return base - carried;
		if (!~bits) {
			carried += WORD_BITS;
			continue;
		}
		starts = word_run_starts(bits, count);
		if (starts)
			return base + lowest_bit(starts);
		carried = WORD_BITS - 1 - highest_bit(~bits);
	}
	return GRAINS;
}

/* It goes round again only because another thread got its run. */
struct run grains_take(struct grains *set, size_t least, size_t most)
{
	for (;;) {
		uint32_t hint = __atomic_load_n(&set->hint, __ATOMIC_ACQUIRE);
		struct run run = { grains_find(set, least), 0 };

		if (run.first == GRAINS) {
			__atomic_compare_exchange_n(
				&set->hint, &hint, hint_with(hint, least - 1),
				false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
			return run;
		}
		run.count = grains_count(set, run.first, most);
		if (run.count >= least && grains_claim(set, run))
			return run;
	}
}
