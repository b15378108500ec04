// SPDX-License-Identifier: MIT
#include <stddef.h>

#include "../support/random.h"
#include "blocks.h"
#include "process.h"
#include "traffic.h"

#define UNTOUCHED EDOM

/* A block that tells whoever finds it what it should hold. */
struct parcel {
	uint32_t size;
	uint32_t colour;
	char contents[];
};

enum call {
	CALL_MALLOC,
	CALL_CALLOC,
	CALL_MEMALIGN,
	CALL_REALLOC
};

static void *const callees[] = {
	[CALL_MALLOC] = malloc,
	[CALL_CALLOC] = calloc,
	[CALL_MEMALIGN] = memalign,
	[CALL_REALLOC] = realloc,
};

_Thread_local void (*traffic_watcher)(bool inside);
_Thread_local void *traffic_callee;

static void watch(bool inside)
{
	if (traffic_watcher)
		traffic_watcher(inside);
}

static void parcel_check(const struct parcel *parcel, size_t kept)
{
	expect(is_painted(parcel->contents, parcel->size - sizeof(*parcel),
			  kept - sizeof(*parcel), parcel->colour));
}

static void parcel_free(struct parcel *parcel)
{
	if (!parcel)
		return;
	expect_le(parcel->size, malloc_usable_size(parcel));
	parcel_check(parcel, parcel->size);
	errno = UNTOUCHED;
	traffic_callee = free;
	watch(true);
	free(parcel);
	watch(false);
	expect(errno == UNTOUCHED);
}

static void *allocate(enum call call, void *old, size_t alignment, size_t size)
{
	switch (call) {
	case CALL_CALLOC:
		return calloc(1, size);
	case CALL_MEMALIGN:
		return memalign(alignment, size);
	case CALL_REALLOC:
		return realloc(old, size);
	default:
		return malloc(size);
	}
}

static enum call pick_call(uint64_t *seed)
{
	return random_below(seed, 2) ? CALL_MALLOC : random_below(seed, 4);
}

static struct parcel *replace(const struct traffic *traffic, uint64_t *seed,
			      struct parcel *old)
{
	size_t size = random_size(seed, 3, traffic->size_bits);
	size_t alignment = _Alignof(max_align_t);
	enum call call = pick_call(seed);
	struct parcel *parcel;

	if (call == CALL_MEMALIGN)
		alignment <<= random_below(seed, 10);
	if (call != CALL_REALLOC) {
		parcel_free(old);
		old = NULL;
	}
	errno = UNTOUCHED;
	traffic_callee = callees[call];
	watch(true);
	parcel = allocate(call, old, alignment, size);
	watch(false);
	expect(parcel || traffic->may_fail);
	expect(errno == (parcel ? UNTOUCHED : ENOMEM));
	if (!parcel)
		return old;

	expect(is_aligned(parcel, alignment));
	if (old)
		parcel_check(parcel, size);
	if (call == CALL_CALLOC)
		expect(is_zero(parcel, size));
	parcel->size = size;
	parcel->colour = 1 + random_below(seed, 255);
	paint(parcel->contents, size - sizeof(*parcel), parcel->colour);
	return parcel;
}

struct traffic traffic_create(unsigned int count, unsigned int size_bits)
{
	return (struct traffic){ .slots = map_table(count, sizeof(void *)),
				 .count = count,
				 .size_bits = size_bits };
}

void traffic_run(struct traffic *traffic, uint64_t seed, unsigned int steps)
{
	while (steps--) {
		struct parcel *_Atomic *slot =
			&traffic->slots[random_below(&seed, traffic->count)];
		struct parcel *parcel = atomic_exchange(slot, NULL);

		parcel = replace(traffic, &seed, parcel);
		parcel_free(atomic_exchange(slot, parcel));
	}
}

void traffic_clear(struct traffic *traffic)
{
	for (unsigned int i = 0; i < traffic->count; i++)
		parcel_free(atomic_exchange(&traffic->slots[i], NULL));
}
