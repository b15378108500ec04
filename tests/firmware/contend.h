/* SPDX-License-Identifier: MIT */
/* The main loop and a timer interrupt, both allocating from one heap. */
#ifndef TESTS_FIRMWARE_CONTEND_H
#define TESTS_FIRMWARE_CONTEND_H

#include "tests/pool/inspect.h"
#include "tests/support/random.h"
#include "timer.h"

#define INTERRUPTS 5000
#define SLOTS 16

struct party {
	void *(*allocate)(size_t size);
	void (*release)(void *ptr);
	void *blocks[SLOTS];
	uint8_t sizes[SLOTS];
	uint64_t random;
	bool damaged;
};

static struct {
	void (*volatile handler)(void);
	volatile bool inside; /* The main loop is in the allocator. */
	volatile int interrupts;
	volatile int intrusions;
	uint64_t random;
} contest;

/* At uneven intervals, so as to land on every instruction in time. */
static void timer_expired(void)
{
	contest.intrusions += contest.inside;
	contest.handler();
	if (++contest.interrupts < INTERRUPTS)
		timer_arm(1000 + random_below(&contest.random, 20000));
	else
		timer_stop();
}

static inline void contest_start(void (*handler)(void))
{
	contest.handler = handler;
	contest.interrupts = 0;
	contest.intrusions = 0;
	timer_start(1000);
}

static inline void party_release(struct party *party, uint8_t slot)
{
	void *block = party->blocks[slot];

	party->damaged |= block && !is_stamped(block, party->sizes[slot], slot);
	contest.inside = true;
	party->release(block);
	contest.inside = false;
	party->blocks[slot] = NULL;
}

static inline void party_step(struct party *party)
{
	uint8_t slot = random_below(&party->random, SLOTS);
	uint8_t size = 1 + random_below(&party->random, 60);

	party_release(party, slot);
	contest.inside = true;
	party->blocks[slot] = party->allocate(size);
	contest.inside = false;
	party->sizes[slot] = size;
	if (party->blocks[slot])
		stamp(party->blocks[slot], size, slot);
	else
		party->damaged = true;
}

static struct party *interrupting;

static inline void interrupting_step(void)
{
	bool inside = contest.inside;

	party_step(interrupting);
	contest.inside = inside;
}

/* @pool is what both parties draw on. */
static inline void contend(void *pool, struct party loop, struct party handler)
{
	size_t blocks = stats_of(pool).blocks;

	handler.random = 1;
	interrupting = &handler;
	contest_start(interrupting_step);
	while (contest.interrupts < INTERRUPTS)
		party_step(&loop);
	__asm__ volatile("" : : : "memory");
	interrupting = NULL;

	for (uint8_t slot = 0; slot < SLOTS; slot++) {
		party_release(&loop, slot);
		party_release(&handler, slot);
	}
	require(!loop.damaged && !handler.damaged && is_intact(pool));
	require(stats_of(pool).blocks == blocks);
	require(contest.intrusions > INTERRUPTS / 10);
}

#define PARTY(allocate_with, release_with)            \
	((struct party){ .allocate = (allocate_with), \
			 .release = (release_with) })

#endif
