// SPDX-License-Identifier: MIT
#include "huge.h"

#include <string.h>

#include "budget.h"
#include "region.h"
#include "settings.h"
#include "stats.h"
#include "system.h"

/* Smaller blocks stay in the pool, to be used again without page faults. */
#define HUGE_MIN (32 * MIB)
#define GROWING_MIN MIB

/* One less than a prime, so as not to fall in step with a table's layout. */
#define SAMPLES 16
#define SAMPLE_SIZE (4 * KIB)

struct huge_usage huge_usage;

/* The largest mapping of at most HUGE_MIN that the program has freed. */
static size_t largest_freed;

/*
 * A program that keeps coming back for huge blocks earns a budget that holds
 * them. A growing block gets a mapping much sooner, since mremap() spares it
 * the copying and leaves no holes, until such blocks are seen to come and go.
 * Early blocks stay in regions, which a reserve covers.
 */
bool huge_suits(size_t size, bool growing)
{
	if (peek(settings.never_map_blocks) || !settings_are_known() ||
	    size <= peek(settings.trim_threshold))
		return false;
	return size > (growing ? max_size(peek(largest_freed), GROWING_MIN) :
				 max_size(budget_earned(), HUGE_MIN));
}

/* Judged from a few pages, which reading does not make resident. */
static bool is_mostly_zero(const char *start, size_t size)
{
	size_t zero = 0;

	for (size_t i = 1; i <= SAMPLES; i++) {
		const char *sample = start + size / (SAMPLES + 1) * i;

		zero += !*sample && !memcmp(sample, sample + 1, SAMPLE_SIZE);
	}
	return zero > SAMPLES / 2;
}

/* Warm pages may never have been touched, and a sparse table must stay so. */
void huge_clear(char *start, size_t size)
{
	uintptr_t end = (uintptr_t)start + size;
	struct range units = { round_up((uintptr_t)start, UNIT_SIZE),
			       round_down(end, UNIT_SIZE) };

	if (size <= max_size(HUGE_MIN, peek(settings.trim_threshold)) ||
	    peek(settings.never_map_blocks) || region_of(units.start)->pinned ||
	    !is_mostly_zero(start, size) || !system_purge(units)) {
		memset(start, 0, size);
		return;
	}
	memset(start, 0, units.start - (uintptr_t)start);
	memset((void *)units.end, 0, end - units.end);
}

/* At least a record's worth, so that no two blocks start under one record. */
static size_t huge_round(size_t size)
{
	return round_up(max_size(size, SLAB_SIZE), system_page_size());
}

static void *huge_record(void *memory, size_t size)
{
	struct slab *record = map_slab((uintptr_t)memory);

	record->start = (uintptr_t)memory;
	record->huge_size = size;
	__atomic_store_n(&record->bin, BIN_HUGE, __ATOMIC_RELEASE);
	return memory;
}

/* Before the mapping goes, as the kernel may hand its address out at once. */
static void huge_forget(struct slab *record)
{
	__atomic_store_n(&record->bin, BIN_HUGE_FREED, __ATOMIC_RELEASE);
}

static void huge_count(size_t old_size, size_t size)
{
	bump(huge_usage.bytes, size - old_size);
	if (size > old_size) {
		region_make_room(size - old_size);
		budget_note_taken(size - old_size, false);
		stats_note_growth();
		stats_note_use(0);
	} else {
		budget_note_given(old_size - size, false);
		budget_note_released();
		region_trim(old_size - size);
	}
}

void *huge_alloc(size_t size, size_t align)
{
	uintptr_t start;

	size = huge_round(size);
	start = (uintptr_t)system_map_blocks(size, align);
	if (!start)
		return NULL;
	if (!map_cover((struct range){ start, start + 1 })) {
		system_unmap_blocks((void *)start, size);
		return NULL;
	}
	bump(huge_usage.blocks, 1);
	huge_count(0, size);
	return huge_record((void *)start, size);
}

void *huge_resize(struct slab *record, size_t size)
{
	struct leaf *spare = map_take_spare();
	void *old = (void *)record->start;
	size_t old_size = record->huge_size;
	void *memory;

	if (!spare)
		return NULL;
	size = huge_round(size);
	huge_forget(record);
	memory = system_remap_blocks(old, old_size, size);
	map_cover_with((uintptr_t)(memory ? memory : old), spare);
	if (!memory) {
		huge_record(old, old_size);
		return NULL;
	}
	huge_count(old_size, size);
	return huge_record(memory, size);
}

/* munmap() fails when it would split a mapping past vm.max_map_count. */
static void huge_recycle(struct range range)
{
	enum warmth warmth = system_purge(range) ? CLEAN : WARM;
	uintptr_t start = round_up(range.start, UNIT_SIZE);
	size_t size = region_size_within(excess(range.end, start));

	if (size)
		region_add((struct range){ start, start + size }, warmth);
}

void huge_free(struct slab *record)
{
	uintptr_t start = record->start;
	size_t size = record->huge_size;

	huge_forget(record);
	if (size <= HUGE_MIN)
		raise_peak(&largest_freed, size);
	bump(huge_usage.blocks, -(size_t)1);
	huge_count(size, 0);
	if (!system_unmap_blocks((void *)start, size))
		huge_recycle((struct range){ start, start + size });
}
