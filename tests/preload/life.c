// SPDX-License-Identifier: MIT
/* The calls that the stepped threads make, chosen to reach all shared state. */
#include <limits.h>

#include "life.h"
#include "process.h"
#include "step.h"

#define SLOTS ARRAY_SIZE(life_holdings)

/* The last slots hold blocks that one thread leaves for another to free. */
#define BEQUEATHED 32
#define OWN_SLOTS (SLOTS - BEQUEATHED)

#define STEPPED(call)        \
	do {                 \
		step(true);  \
		call;        \
		step(false); \
	} while (0)

struct holding life_holdings[1024];
_Alignas(64) char life_stack[LIFE_STACK_SIZE];

static const size_t sizes[] = { 24, 700, 3000, 40 * KIB, 200 * KIB, 3 * MIB };

static uintptr_t stamp_of(const struct holding *holding)
{
	return (uintptr_t)holding->block * 31 ^ (uintptr_t)holding;
}

static char *last_word(const struct holding *holding)
{
	return holding->block + holding->size - sizeof(uintptr_t);
}

void holding_set(struct holding *holding, void *block, size_t size)
{
	uintptr_t stamp;

	expect(block);
	*holding = (struct holding){ block, size };
	stamp = stamp_of(holding);
	memcpy(block, &stamp, sizeof(stamp));
	memcpy(last_word(holding), &stamp, sizeof(stamp));
}

void holding_check(const struct holding *holding)
{
	uintptr_t stamp = stamp_of(holding);

	expect(!memcmp(holding->block, &stamp, sizeof(stamp)));
	expect(!memcmp(last_word(holding), &stamp, sizeof(stamp)));
}

static void *holding_release(struct holding *holding)
{
	void *block = holding->block;

	if (block)
		holding_check(holding);
	holding->block = NULL;
	return block;
}

void holding_free(struct holding *holding)
{
	free(holding_release(holding));
}

static void get(size_t slot, size_t size)
{
	void *block;

	STEPPED(block = malloc(size));
	holding_set(&life_holdings[slot], block, size);
}

static void get_zeroed(size_t slot, size_t size)
{
	char *block;

	STEPPED(block = calloc(1, size));
	expect(block && !block[0] && !block[size - 1]);
	holding_set(&life_holdings[slot], block, size);
}

static void get_aligned(size_t slot, size_t alignment, size_t size)
{
	void *block;

	STEPPED(block = memalign(alignment, size));
	holding_set(&life_holdings[slot], block, size);
}

static void resize(size_t slot, size_t size)
{
	uintptr_t stamp = stamp_of(&life_holdings[slot]);
	void *block = holding_release(&life_holdings[slot]);

	STEPPED(block = realloc(block, size));
	expect(block && !memcmp(block, &stamp, sizeof(stamp)));
	holding_set(&life_holdings[slot], block, size);
}

static void put(size_t slot)
{
	void *block = holding_release(&life_holdings[slot]);

	if (block)
		STEPPED(free(block));
}

/* Every other block goes first, so that the rest merge on both sides. */
static void put_all(size_t count)
{
	for (size_t slot = 0; slot < count; slot += 2)
		put(slot);
	for (size_t slot = 1; slot < count; slot += 2)
		put(slot);
}

static void make_first_calls(void)
{
	for (int i = 0; i < FIRST_CALLS; i++) {
		get(0, 64);
		put(0);
	}
}

static void make_last_calls(void)
{
	get(0, 64);
	get(1, 3000);
	put_all(2);
}

static void use_every_call(void)
{
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		get(count++, sizes[i]);
		get_aligned(count++, (size_t)64 << 3 * i, sizes[i]);

		/* Clearing more, a step at a time, would take too long. */
		if (sizes[i] < MIB)
			get_zeroed(count++, sizes[i]);
	}
	put_all(count);
}

/* Each size grows with room behind it, then perhaps without, and shrinks. */
static void resize_through_every_size(void)
{
	get(0, 16);
	for (size_t i = 0; sizes[i] < MIB; i++) {
		resize(0, sizes[i]);
		resize(0, sizes[i] * 5 / 4);
		get(1, sizes[i]);
		resize(0, sizes[i] * 3 / 2);
		resize(0, sizes[i] * 2 / 3);
		put(1);
	}
	resize(0, 100);
	put(0);
}

static void use_huge_blocks(void)
{
	get(0, 5000);
	resize(0, HUGE_SIZE);
	resize(0, HUGE_SIZE + 9 * MIB);
	resize(0, HUGE_SIZE - MIB);
	get_aligned(1, 4 * MIB, HUGE_SIZE);
	put(1);
	get(1, HUGE_SIZE);
	resize(1, 2000);
	put_all(2);
}

/*
 * Some of the holes are used again, which finds memory that is partly in use.
 * Steps are slow, so only the soak goes beyond the @count that is needed.
 */
static void fill_and_empty(size_t count, size_t size)
{
	if (scaled(1) > 1)
		count *= 2;
	for (size_t slot = 0; slot < count; slot++)
		get(slot, size);
	for (size_t slot = 0; slot < count; slot += 2)
		put(slot);
	for (size_t slot = 0; slot < count / 4; slot += 2)
		get(slot, size);
	put_all(count);
}

static void bequeath(void)
{
	for (size_t i = 0; i < BEQUEATHED; i++) {
		size_t size = i < ARRAY_SIZE(sizes) ? sizes[i] : 200;

		holding_set(&life_holdings[OWN_SLOTS + i], malloc(size), size);
	}
}

static void free_bequeathed(void)
{
	for (size_t slot = OWN_SLOTS; slot < SLOTS; slot++)
		put(slot);
}

/* Survivors leave holes for malloc_trim() to work on. */
static void trim_and_count(void)
{
	for (size_t slot = 0; slot < 3 * ARRAY_SIZE(sizes); slot++)
		get(slot, sizes[slot / 3]);
	for (size_t slot = 1; slot < 3 * ARRAY_SIZE(sizes); slot += 3)
		put(slot);
	STEPPED(malloc_trim(0));
	STEPPED(mallinfo2());
	put_all(3 * ARRAY_SIZE(sizes));
}

static void live_long(void)
{
	make_first_calls();
	free_bequeathed();
	use_every_call();
	resize_through_every_size();
	use_huge_blocks();

	/* Enough to overflow a cache, and to fill several slabs or areas. */
	if (!getenv("TLSF_PLAIN"))
		fill_and_empty(400, 200);
	fill_and_empty(20, 60 * KIB);

	/* More than may stay resident, so the heap grows and gives back. */
	fill_and_empty(8, 6 * MIB);
	trim_and_count();

	/* Leave the exit a cache to empty. */
	fill_and_empty(24, 900);
	bequeath();
}

static void live_briefly(void)
{
	make_first_calls();
	free_bequeathed();
}

/**
 * struct life - One thread.
 * @body: Called from the thread's function, if not NULL.
 * @last_words: Called from the last round of destructors.
 */
struct life {
	void (*body)(void);
	void (*last_words)(void);
};

static pthread_key_t exit_key;
static _Thread_local int exit_rounds;

/*
 * Our key is younger than the allocator's, so in each round its destructor has
 * run before this one. Stepping ends with the last round: soon afterwards libc
 * blocks signals, and a trap would kill the process.
 */
static void exit_round(void *argument)
{
	const struct life *life = argument;

	if (++exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
		expect(!pthread_setspecific(exit_key, life));
		return;
	}
	step(false);
	life->last_words();
}

static void *live(void *argument)
{
	const struct life *life = argument;

	expect(!pthread_setspecific(exit_key, life));
	if (life->body)
		life->body();
	step(true);
	return NULL;
}

void life_run(void)
{
	/*
	 * The second finds what an orderly exit left. The third is first seen
	 * too late for a destructor, and the fourth finds what that left.
	 */
	static struct life lives[] = {
		{ live_long, make_last_calls },
		{ live_briefly, make_last_calls },
		{ NULL, make_first_calls },
		{ live_briefly, make_last_calls },
	};

	bequeath();
	expect(!pthread_key_create(&exit_key, exit_round));
	for (size_t i = 0; i < ARRAY_SIZE(lives); i++)
		thread_finish(thread_start_on(life_stack, LIFE_STACK_SIZE, live,
					      &lives[i]));
}
