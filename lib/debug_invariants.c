// SPDX-License-Identifier: MIT
/*
 * The invariant checker. It follows no pointer before a seal or a range check
 * has vouched for it, so it is safe on a damaged pool, and it writes nothing.
 */
#include "core/lists.h"
#include "internal/call.h"
#include "internal/invariants.h"
#include "internal/table.h"

/* What the walk of the blocks found, to compare with the lists and counts. */
struct census {
	const struct pool *pool;
	struct fault fault; /* Its ptr is the block last looked at. */
	uintptr_t reached;  /* The end of the last area seen. */
	size_t capacity;
	size_t used;
	size_t used_blocks;
	size_t listed_blocks;
	size_t listed_sum; /* Of their scrambled addresses. */
	bool saw_rest;
	bool saw_table;
};

static size_t scrambled(const struct block *block)
{
	return seal_mix(0, (uintptr_t)block);
}

static int check_free_block(struct census *census, const struct block *block)
{
	size_t size = block_size(block);

	if (block_prev_is_free(block)) /* I1 */
		return TLSF_DAMAGED_MERGE;
	if (block_is_owned(block))
		return TLSF_DAMAGED_HEADER;
	if (*block_prev_footer(block_next(block)) != size) /* I2 */
		return TLSF_DAMAGED_FOOTER;
	if (block == census->pool->rest) {
		census->saw_rest = size == census->pool->rest_size;
	} else {
		census->listed_blocks++;
		census->listed_sum += scrambled(block);
	}
	return TLSF_INTACT;
}

static int check_user_block(struct census *census, struct block *block)
{
	struct view view;
	struct fault fault = block_view(census->pool, block, &view);

	if (fault.kind) {
		census->fault = fault;
		return TLSF_DAMAGED_GUARD;
	}
	if (view.used) {
		census->used += block_size(block);
		census->used_blocks++;
	}
	return TLSF_INTACT;
}

static int check_used_block(struct census *census, struct block *block)
{
	const struct pool *pool = census->pool;

	if (block_is_owned(block) && pool_of(block_owner(block)) != pool)
		return TLSF_DAMAGED_FOOTER;
	if (block != table_block(pool) && (void *)block != pool_hooks(pool))
		return check_user_block(census, block);
	census->used += block_size(block);
	if (block == table_block(pool))
		census->saw_table =
			block_usable(block) >= table_bytes(pool->classes);
	return TLSF_INTACT;
}

static int check_blocks(struct census *census, const struct area *area)
{
	struct block *block;
	bool prev_free = false;

	for_each_block(block, census->pool, area) {
		int damage;

		census->fault.ptr = block;
		if (!area_fits_block(area, block) ||
		    block_prev_is_free(block) != prev_free) /* I2 */
			return TLSF_DAMAGED_HEADER;
		prev_free = !block_is_used(block);
		damage = prev_free ? check_free_block(census, block) :
				     check_used_block(census, block);
		if (damage)
			return damage;
	}
	if (block_word(block) !=
	    (BLOCK_USED | (prev_free ? BLOCK_PREV_FREE : 0)))
		return TLSF_DAMAGED_HEADER;
	return TLSF_INTACT;
}

static int check_areas(struct census *census, const struct area *area)
{
	const struct pool *pool = census->pool;
	int damage;

	for (; area; area = area->higher) {
		if (area->seal != area_seal(area))
			return TLSF_DAMAGED_AREA;
		damage = check_areas(census, area->lower);
		if (damage)
			return damage;
		if (area->start < census->reached ||		      /* I8 */
		    class_of(area_span(pool, area)) >= pool->classes) /* I7 */
			return TLSF_DAMAGED_AREA;
		census->reached = area_end(area);
		census->capacity += area_span(pool, area);
		damage = check_blocks(census, area);
		if (damage)
			return damage;
	}
	return TLSF_INTACT;
}

const struct area *tlsf_area_of_block(const struct pool *pool,
				      const struct block *block)
{
	const struct area *area = pool->areas;

	if ((uintptr_t)block % BLOCK_ALIGN)
		return NULL;
	while (area && area->seal == area_seal(area)) {
		if (block >= area_marker(area))
			area = area->higher;
		else if (block < area_first_block(pool, area))
			area = area->lower;
		else
			return area;
	}
	return NULL;
}

/* Takes the list's blocks off the census, which must end at nothing (I4). */
static int check_list(struct census *census, size_t index)
{
	const struct pool *pool = census->pool;
	struct block **link = &pool->heads[index];

	for (; *link != &pool->sentinel; link = &(*link)->next) {
		const struct block *block = *link;

		if (!census->listed_blocks ||
		    !tlsf_area_of_block(pool, block) ||
		    block->pprev != link || /* I6 */
		    block_size(block) < BLOCK_MIN ||
		    class_of(block_size(block)) != index)
			return TLSF_DAMAGED_LINK;
		census->fault.ptr = *link;
		census->listed_blocks--;
		census->listed_sum -= scrambled(block);
	}
	return TLSF_INTACT;
}

static int check_lists(struct census *census)
{
	const struct pool *pool = census->pool;

	for (size_t index = CLASS_FIRST; index < pool->classes; index++) {
		if (check_list(census, index))
			return TLSF_DAMAGED_LINK;
	}
	if (census->listed_blocks || census->listed_sum ||
	    (pool->rest ? !census->saw_rest : pool->rest_size != 0))
		return TLSF_DAMAGED_LINK;
	return TLSF_INTACT;
}

/* I5 */
static int check_bitmaps(const struct pool *pool)
{
	size_t map[MAP_WORDS] = { 0 };
	size_t top = POOL_KEEPS_TOP ? pool->top & 1 : 0;

	for (size_t index = CLASS_FIRST; index < pool->classes; index++) {
		if (pool->heads[index] != &pool->sentinel)
			map[index / WORD_BITS] |= bitmap_bit(index % WORD_BITS);
	}
	for (size_t word = 0; word < MAP_WORDS; word++) {
		if (map[word] != pool->map[word])
			return TLSF_DAMAGED_BITMAP;
		if (POOL_KEEPS_TOP && word && map[word])
			top |= bit(word);
	}
	return top == pool->top ? TLSF_INTACT : TLSF_DAMAGED_BITMAP;
}

static int check_pool(struct census *census)
{
	const struct pool *pool = census->pool;
	int damage;

	if (!pool->areas || pool->seal != pool_seal(pool))
		return TLSF_DAMAGED_CONTROL;
	damage = check_areas(census, pool->areas);
	if (damage)
		return damage;
	if (!census->saw_table)
		return TLSF_DAMAGED_HEADER;
	damage = check_lists(census);
	if (damage)
		return damage;
	if (census->capacity != pool->capacity || census->used != pool->used ||
	    census->used_blocks != pool->blocks || pool->peak < pool->used)
		return TLSF_DAMAGED_COUNT;
	return check_bitmaps(pool);
}

enum tlsf_damage tlsf_pool_examine(const struct pool *pool, struct fault *fault)
{
	struct census census = { .pool = pool, .fault.ptr = (void *)pool };
	enum tlsf_damage damage = check_pool(&census);

	*fault = census.fault;
	if (damage && !fault->kind)
		fault->kind = damage == TLSF_DAMAGED_LINK ? TLSF_BAD_LINK :
							    TLSF_BAD_HEADER;
	return damage;
}

static bool hooks_are_sound(const struct pool *pool)
{
	const struct hooks *hooks = pool_hooks_unverified(pool);

	if (hooks && pool_is_foreign(pool))
		return false;
	if (!hooks || hooks == &tlsf_no_hooks)
		return !pool->hooks_seal;
	return pool->hooks_seal == hooks_seal(hooks) &&
	       hooks->seal == hooks_content_seal(hooks);
}

EXPORT int tlsf_pool_check(void *pool)
{
	struct fault fault;
	struct call call;
	int damage;

	if (!pool || !hooks_are_sound(pool_of(pool)))
		return TLSF_DAMAGED_CONTROL;
	call = call_enter(pool);
	damage = tlsf_pool_examine(call.pool, &fault);
	if (damage == TLSF_DAMAGED_GUARD)
		call_report(&call, fault);
	call_leave(&call);
	return damage;
}
