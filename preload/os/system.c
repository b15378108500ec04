// SPDX-License-Identifier: MIT
/* Mapping, dropping and locking memory, and the count that TLSF_LIMIT caps. */
#include "system.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "breach.h"
#include "shared.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24
#endif

#define READ_WRITE (PROT_READ | PROT_WRITE)

/* From here on, mappings are advised alike, so that they count as one. */
#define MERGING_LEAST (1024 * MIB)

struct system_usage system_usage;
THREAD_LOCAL uint8_t breach_noted;

size_t system_page_size(void)
{
	return (size_t)getpagesize();
}

bool system_has_memory(size_t size)
{
	return size / system_page_size() <= (size_t)sysconf(_SC_PHYS_PAGES);
}

struct range system_pages_within(struct range range)
{
	size_t page = system_page_size();
	uintptr_t start = round_up(range.start, page);

	return range_at(start, excess(round_down(range.end, page), start));
}

static struct range system_pages_around(struct range range)
{
	size_t page = system_page_size();

	return (struct range){ round_down(range.start, page),
			       round_up(range.end, page) };
}

/* Never MAP_FIXED, which would replace what the program has mapped there. */
static void *map_near(uintptr_t hint, size_t size, int access)
{
	int saved_errno = errno;
	void *memory = mmap((void *)hint, size, access,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	breach_note(TLSF_BREACH_GROWTH);
	errno = saved_errno;
	return memory == MAP_FAILED ? NULL : memory;
}

void *system_map(size_t size)
{
	return map_near(0, size, READ_WRITE);
}

bool system_unmap(void *memory, size_t size)
{
	int saved_errno = errno;
	bool unmapped = !size || !munmap(memory, size);

	breach_note(TLSF_BREACH_OUTSIDE);
	errno = saved_errno;
	return unmapped;
}

static bool advise(struct range range, int advice)
{
	int saved_errno = errno;
	bool done = !madvise((void *)range.start, range_size(range), advice);

	breach_note(TLSF_BREACH_OUTSIDE);
	errno = saved_errno;
	return done;
}

static size_t limit_room(size_t mapped)
{
	size_t limit = peek(settings.limit);

	return excess(limit ? limit : SIZE_MAX, mapped);
}

/* A refused request never shows in the count, where it could refuse others. */
static bool limit_charge(size_t size)
{
	size_t before = peek(system_usage.mapped);

	do {
		if (size > limit_room(before))
			return false;
	} while (!__atomic_compare_exchange_n(
		&system_usage.mapped, &before, before + size, true,
		__ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return true;
}

/* Ends a charge of @size, for a mapping that was @made or not. */
static void limit_settle(size_t size, bool made)
{
	if (!made) {
		counter_add(&system_usage.mapped, -size);
	} else if (size) {
		counter_add(&system_usage.growths, 1);
		raise_peak(&system_usage.peak_mapped,
			   peek(system_usage.mapped));
	}
}

uintptr_t system_probe(uintptr_t hint, size_t size)
{
	void *memory = NULL;

	if (size <= limit_room(peek(system_usage.mapped)))
		memory = map_near(hint, size, READ_WRITE);
	if (memory)
		system_unmap(memory, size);
	return (uintptr_t)memory;
}

static enum map_result map_at(struct range range, int access)
{
	void *memory = map_near(range.start, range_size(range), access);

	if (!memory)
		return MAP_REFUSED;
	if ((uintptr_t)memory == range.start)
		return MAP_DONE;
	system_unmap(memory, range_size(range));
	return MAP_OCCUPIED;
}

enum map_result system_map_at(struct range range)
{
	return map_at(range, READ_WRITE);
}

enum map_result system_map_blocks_at(struct range range)
{
	enum map_result result;

	if (!limit_charge(range_size(range)))
		return MAP_REFUSED;
	result = system_map_at(range);
	limit_settle(range_size(range), result == MAP_DONE);
	if (result == MAP_DONE && peek(system_usage.mapped) > MERGING_LEAST)
		advise(range, MADV_NOHUGEPAGE);
	return result;
}

/*
 * Takes the highest aligned place. The kernel maps downwards, so that usually
 * touches the mapping before, and the two count as one against max_map_count.
 */
static void *map_aligned(size_t size, size_t align, int access)
{
	size_t padding = excess(align, system_page_size());
	char *memory = map_near(0, size + padding, access);
	char *start;

	if (!memory)
		return NULL;
	start = (char *)round_down((uintptr_t)memory + padding, align);
	system_unmap(memory, (size_t)(start - memory));
	system_unmap(start + size, (size_t)(memory + padding - start));
	return start;
}

/*
 * Under mlockall(), memory that can be accessed is faulted in as it is mapped,
 * in small pages. So the advice has to come before the access.
 */
void *system_map_huge(uintptr_t place, size_t size)
{
	int saved_errno = errno;
	void *memory = NULL;

	if (!place)
		memory = map_aligned(size, HUGE_PAGE, PROT_NONE);
	else if (map_at(range_at(place, size), PROT_NONE) == MAP_DONE)
		memory = (void *)place;
	if (!memory)
		return NULL;
	system_advise_huge(range_at((uintptr_t)memory, size),
			   !settings.no_huge_pages);
	if (!mprotect(memory, size, READ_WRITE))
		return memory;
	errno = saved_errno;
	system_unmap(memory, size);
	return NULL;
}

void *system_map_blocks(size_t size, size_t align)
{
	void *memory;

	if (!limit_charge(size))
		return NULL;
	memory = map_aligned(size, align, READ_WRITE);
	limit_settle(size, memory);
	return memory;
}

void *system_remap_blocks(void *memory, size_t old_size, size_t size)
{
	int saved_errno = errno;

	if (!limit_charge(size - old_size))
		return NULL;
	memory = mremap(memory, old_size, size, MREMAP_MAYMOVE);
	breach_note(TLSF_BREACH_GROWTH);
	errno = saved_errno;
	limit_settle(size - old_size, memory != MAP_FAILED);
	return memory == MAP_FAILED ? NULL : memory;
}

bool system_unmap_blocks(struct range range)
{
	if (!system_unmap((void *)range.start, range_size(range)))
		return false;
	counter_add(&system_usage.mapped, -range_size(range));
	return true;
}

/* Older qemu-user reports success and keeps the data, so prove it once. */
bool system_purge(struct range range)
{
	static bool proved;
	volatile char *first = (volatile char *)range.start;
	char before;

	if (peek(proved))
		return advise(range, MADV_DONTNEED);
	before = *first;
	*first = 1;
	if (!advise(range, MADV_DONTNEED) || *first) {
		*first = before;
		return false;
	}
	poke(proved, true);
	return true;
}

void system_purge_locked(struct range range)
{
	advise(range, MADV_DONTNEED_LOCKED);
}

void system_unlock_and_purge(struct range range)
{
	int saved_errno = errno;

	munlock((void *)range.start, range_size(range));
	errno = saved_errno;
	advise(range, MADV_DONTNEED);
}

/* qemu-user says yes to any advice, so first prove that it can say no. */
bool system_is_readable(struct range range)
{
	static bool proved;

	if (!peek(proved) &&
	    advise(range_at(0, system_page_size()), MADV_POPULATE_READ))
		return false;
	poke(proved, true);
	return advise(system_pages_around(range), MADV_POPULATE_READ);
}

/* Locked pages cannot be dropped. Ours was there for an MCL_CURRENT to lock. */
bool system_is_locked(uintptr_t fresh)
{
	static char never_used[8 * KIB] LARGE;
	uintptr_t ours = round_up((uintptr_t)never_used, 4 * KIB);

	return !advise(range_at(fresh, 4 * KIB), MADV_DONTNEED) ||
	       !advise(range_at(ours, 4 * KIB), MADV_DONTNEED);
}

void system_advise_huge(struct range range, bool wanted)
{
	advise(range, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

static uint64_t microseconds_now(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static bool populate(struct range range)
{
	return advise(range, MADV_POPULATE_WRITE);
}

/* The first advice joins the mapping to the one before, while it still can. */
long system_fault_in(uintptr_t start, bool huge)
{
	struct range range = range_at(start, HUGE_PAGE);
	uint64_t time;

	if (!advise(range, MADV_NOHUGEPAGE) ||
	    (huge && !advise(range, MADV_HUGEPAGE)))
		return -1;
	time = microseconds_now();
	if (huge)
		*(volatile char *)start = 0;
	else if (!populate(range))
		return -1;
	time = microseconds_now() - time;
	if (huge)
		advise(range, MADV_NOHUGEPAGE);
	return (long)min_size((size_t)time, INT_MAX / 2);
}

/* Forks are outside the promise of the reserve, so this is no breach. */
void system_advise_fork(struct range range, bool inherited)
{
	uint8_t noted = breach_noted;

	advise(system_pages_around(range),
	       inherited ? MADV_KEEPONFORK : MADV_WIPEONFORK);
	breach_noted = noted;
}

/* Adding 0 changes nothing, whoever else writes. A compiler may drop an or. */
RACES_ON_PURPOSE void system_touch(struct range range)
{
	static volatile int nothing;
	size_t page = system_page_size();

	range = system_pages_around(range);
	for (uintptr_t at = range.start; at != range.end; at += page)
		__atomic_fetch_add((int *)at, nothing, __ATOMIC_RELAXED);
}

/* The kernel stops at a protected page, so halve the range to get past it. */
static void apply_in_parts(struct range range, bool (*apply)(struct range part))
{
	size_t half = round_down(range_size(range) / 2, system_page_size());

	if (apply(range) || !half)
		return;
	apply_in_parts(range_at(range.start, half), apply);
	apply_in_parts((struct range){ range.start + half, range.end }, apply);
}

/* An empty range fails only where the advice is unknown: before Linux 5.14. */
bool system_populate(struct range range)
{
	range = system_pages_around(range);
	if (!populate(range_at(range.start, 0)))
		return false;
	apply_in_parts(range, populate);
	return true;
}

static bool lock(struct range range)
{
	return !mlock((void *)range.start, range_size(range));
}

/* Locking without faulting tells a refusal from a protected page. */
int system_lock(struct range range)
{
	int saved_errno = errno;
	int error = 0;

	range = system_pages_around(range);
	if (!lock(range)) {
		error = errno;
		if (!mlock2((void *)range.start, range_size(range),
			    MLOCK_ONFAULT))
			error = 0;
		if (error)
			system_populate(range);
		else
			apply_in_parts(range, lock);
	}
	errno = saved_errno;
	return error;
}

/* Not through prctl(), which is one of the calls that we stand in for. */
void system_thread_name(char name[THREAD_NAME_SIZE])
{
	int saved_errno = errno;

	if (syscall(SYS_prctl, PR_GET_NAME, name, 0L, 0L, 0L))
		name[0] = '\0';
	errno = saved_errno;
}

/* Not nanosleep(), which is a cancellation point. */
void system_nap(long microseconds)
{
	const long time[] = { 0, microseconds * 1000 };
	int saved_errno = errno;

	syscall(SYS_nanosleep, time, NULL);
	errno = saved_errno;
}
