// SPDX-License-Identifier: MIT
/* Seeded random scripts. */
#include <stdlib.h>

#include "../../tests/support/random.h"
#include "../common/alloc.h"
#include "pool.h"

struct author {
	struct script *script;
	uint64_t seed;
	uint32_t first_slot;
	uint64_t *sizes; /* Of the block in each slot from @first_slot on. */
	uint64_t live;
};

static struct author author_for(struct script *script, uint32_t slots,
				size_t most_calls)
{
	struct author author = {
		.script = script,
		.seed = 1,
		.first_slot = script->slots,
		.sizes = xcalloc(slots, sizeof(*author.sizes)),
	};

	script->calls = xreallocarray(script->calls, script->count + most_calls,
				      sizeof(*script->calls));
	script->slots += slots;
	return author;
}

/* @size is 0 for a free. */
static void add(struct author *author, enum record_kind kind, uint32_t slot,
		uint64_t size)
{
	struct script *script = author->script;
	struct call call = { size, author->first_slot + slot, kind, 0 };

	/* From 32 bytes to a page. */
	if (kind == RECORD_MEMALIGN) {
		call.shift = 5 + random_below(&author->seed, 8);
		script->largest_shift = 12;
	}
	script->calls[script->count++] = call;
	author->live += size - author->sizes[slot];
	author->sizes[slot] = size;
	if (author->live > script->peak_bytes)
		script->peak_bytes = author->live;
}

static void add_batch(struct author *author, const struct recipe *recipe,
		      enum record_kind kind, const uint32_t *slots,
		      uint32_t count)
{
	bool frees = kind == RECORD_FREE || kind == RECORD_DEFAULT_FREE;

	for (uint32_t i = 0; i < count; i++)
		add(author, kind, slots[i],
		    frees ? 0 :
			    random_size(&author->seed, recipe->low,
					recipe->high));
}

void shuffle(uint32_t *values, uint32_t count, uint32_t wanted, uint64_t *seed)
{
	for (uint32_t i = 0; i < wanted; i++) {
		uint32_t other = i + random_below(seed, count - i);
		uint32_t value = values[other];

		values[other] = values[i];
		values[i] = value;
	}
}

uint32_t *count_up(uint32_t count)
{
	uint32_t *values = xcalloc(count, sizeof(*values));

	for (uint32_t i = 0; i < count; i++)
		values[i] = i;
	return values;
}

void script_churn(struct script *script, const struct recipe *recipe,
		  size_t calls)
{
	struct author author = author_for(script, recipe->slots, calls);
	enum record_kind kind = recipe->allocate;
	uint32_t *slots = count_up(recipe->slots);
	size_t end = script->count + calls;

	add_batch(&author, recipe,
		  kind == RECORD_REALLOC ? RECORD_MALLOC : kind, slots,
		  recipe->slots);
	while (script->count + 2 * recipe->batch <= end) {
		shuffle(slots, recipe->slots, recipe->batch, &author.seed);
		if (kind != RECORD_REALLOC)
			add_batch(&author, recipe,
				  kind == RECORD_DEFAULT_MALLOC ?
					  RECORD_DEFAULT_FREE :
					  RECORD_FREE,
				  slots, recipe->batch);
		add_batch(&author, recipe, kind, slots, recipe->batch);
	}
	free(slots);
	free(author.sizes);
}

void script_holes(struct script *script, size_t pool_size)
{
	const uint32_t most_blocks = 65536;
	const unsigned int low = 10;
	struct author author = author_for(script, most_blocks, 2 * most_blocks);
	/* Up to about 1/1000 of the pool, so holes lie in all those classes. */
	unsigned int high = 63 - __builtin_clzll(pool_size) - 10;
	uint32_t blocks = 0;

	if (high <= low)
		high = low + 1;
	while (author.live < pool_size / 2 && blocks < most_blocks)
		add(&author, RECORD_MALLOC, blocks++,
		    random_size(&author.seed, low, high));
	for (uint32_t i = 0; i + 1 < blocks; i += 2)
		add(&author, RECORD_FREE, i, 0);
	script->untimed = script->count;
	free(author.sizes);
}
