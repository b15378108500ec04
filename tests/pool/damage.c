// SPDX-License-Identifier: MIT
/*
 * The checker notices each kind of damage, and survives any. It always runs on
 * read-only memory between guard pages. This test knows the pool's insides.
 */
#include <internal/hooks.h>
#include <internal/table.h>

#include "../support/random.h"
#include "pages.h"

#define SIZE (16 * KIB)

static unsigned char *memory;
static struct pool *pool;
static struct area *added;
static struct hooks *hooks;

/* In address order. The two holes share a list, with the second first. */
static struct block *used, *hole, *owned, *head, *fence;

static void build(void)
{
	open_pages(memory, SIZE);
	memset(memory, 0, SIZE);
	pool = pool_of(memory);
	require(init_memory_pool(SIZE / 2, pool) != REFUSED);
	require(!tlsf_pool_set_failure_hook(pool, NULL, NULL));
	hooks = (struct hooks *)pool->hooks;
	used = malloc_ex(100, pool);
	hole = malloc_ex(100, pool);
	owned = tlsf_malloc(100);
	head = malloc_ex(100, pool);
	fence = malloc_ex(100, pool);
	free_ex(hole, pool);
	free_ex(head, pool);
	require(add_new_area(memory + SIZE * 3 / 4, SIZE / 4, pool) != REFUSED);
	added = (struct area *)marker_before((uintptr_t)memory + SIZE);
	require(is_intact(pool));
}

static int verdict(void)
{
	int damage;

	require(!mprotect(memory, SIZE, PROT_READ));
	damage = tlsf_pool_check(pool);
	open_pages(memory, SIZE);
	return damage;
}

/* Does @harm to a fresh pool. */
#define require_noticed(damage, harm) \
	(build(), (void)(harm), require(verdict() == TLSF_DAMAGED_##damage))

static void test_control(void)
{
	require(tlsf_pool_check(NULL) == TLSF_DAMAGED_CONTROL);
	require_noticed(CONTROL, memset(memory, 0, SIZE));
	require_noticed(CONTROL, memset(memory, 0xff, SIZE));
	require_noticed(CONTROL, pool->heads++);
	require_noticed(CONTROL, pool->classes++);
	require_noticed(CONTROL, pool->areas++);
	require_noticed(CONTROL, pool->hooks = NULL);
	require_noticed(CONTROL, pool->hooks++);
	require_noticed(CONTROL, hooks->lock.context = pool);
	require_noticed(CONTROL, hooks->ops = NULL);
}

static void start_area_at(const void *start)
{
	added->start = (uintptr_t)start;
	added->seal = area_seal(added);
}

static void resize_table(size_t classes)
{
	pool->classes = classes;
	pool->seal = pool_seal(pool);
}

static void test_area(void)
{
	require_noticed(AREA, added->start++);
	require_noticed(AREA, added->lower = added);
	require_noticed(AREA, added->higher = added);
	require_noticed(AREA, added->slack++);
	require_noticed(AREA, added->mapped = true);
	require_noticed(AREA, start_area_at(fence));
	require_noticed(AREA, resize_table(CLASS_FIRST + 1));
}

static void test_header(void)
{
	require_noticed(HEADER, *block_header(used) = BLOCK_USED);
	require_noticed(HEADER, *block_header(used) += SIZE);
	require_noticed(HEADER, *block_header(used) += BLOCK_ALIGN / 2);
	require_noticed(HEADER, *block_header(used) += BLOCK_ALIGN);
	require_noticed(HEADER, block_set_prev_free(used));
	require_noticed(HEADER, block_set_prev_used(fence));
	require_noticed(HEADER, *block_header(hole) |= BLOCK_USED);
	require_noticed(HEADER, *block_header(hole) |= BLOCK_OWNED);
	require_noticed(HEADER, resize_table(CLASS_COUNT));
	require_noticed(HEADER, *block_header(area_marker(added)) = 0);
}

static void test_footer(void)
{
	require_noticed(FOOTER, *block_prev_footer(fence) += BLOCK_ALIGN);
	require_noticed(FOOTER, *block_header(used) &= ~BLOCK_USED);
	require_noticed(FOOTER, block_set_owner(owned, fence));
}

static void test_merge(void)
{
	require_noticed(MERGE, *block_header(owned) &= ~BLOCK_USED);
}

static void test_link(void)
{
	require_noticed(LINK, head->next = NULL);
	require_noticed(LINK, head->next = head);
	require_noticed(LINK, head->next = used);
	require_noticed(LINK, head->next = &pool->sentinel);
	require_noticed(LINK, head->next = block_at(hole, 1));
	require_noticed(LINK, head->next = block_at(memory, 0));
	require_noticed(LINK, head->next = block_at(memory, SIZE));
	require_noticed(LINK, head->next = area_marker(added));
	require_noticed(LINK, hole->next = head);
	require_noticed(LINK, hole->pprev = head->pprev);
	require_noticed(LINK, *head->pprev = &pool->sentinel);
	require_noticed(LINK, pool->heads[CLASS_FIRST] = head);
	require_noticed(LINK, pool->rest = used);
	require_noticed(LINK, pool->rest = NULL);
	require_noticed(LINK, pool->rest_size += BLOCK_ALIGN);
}

static void test_bitmap(void)
{
	require_noticed(BITMAP,
			pool->map[0] ^= bit(class_of(block_size(hole))));
	require_noticed(BITMAP, pool->map[0] ^= bit(CLASS_FIRST));
	require_noticed(BITMAP, pool->map[CLASS_WORDS - 1] = 1);
	require_noticed(BITMAP, pool->top ^= 2);
}

static void test_count(void)
{
	require_noticed(COUNT, pool->used++);
	require_noticed(COUNT, pool->blocks--);
	require_noticed(COUNT, pool->capacity++);
	require_noticed(COUNT, pool->peak = pool->used - 1);
}

/* A word that looks like one the pool might hold. */
static size_t plausible_word(uint64_t *state, size_t old)
{
	switch (random_below(state, 4)) {
	case 0:
		return old ^ bit(random_below(state, WORD_BITS));
	case 1:
		return (uintptr_t)memory + random_below(state, SIZE + 64) - 32;
	case 2:
		return random_below(state, SIZE);
	default:
		return (size_t)random_next(state);
	}
}

static void test_random_damage(void)
{
	size_t *words = (size_t *)memory;
	unsigned int noticed = 0;
	uint64_t state = 1;

	for (int round = 0; round < 20000; round++) {
		size_t at;

		build();
		/* The zeroes are payload, which is not the pool's business. */
		do {
			do
				at = random_below(&state, SIZE / WORD);
			while (!words[at] && random_below(&state, 200));
			words[at] = plausible_word(&state, words[at]);
		} while (random_below(&state, 2));
		noticed += verdict() != TLSF_INTACT;
	}
	require(noticed > 18000);
}

int main(void)
{
	memory = map_guarded(SIZE);
	tap_run("a damaged control block", test_control);
	tap_run("a damaged area record", test_area);
	tap_run("a damaged header", test_header);
	tap_run("a damaged footer or owner", test_footer);
	tap_run("a missed merge", test_merge);
	tap_run("a damaged free list", test_link);
	tap_run("a damaged bitmap", test_bitmap);
	tap_run("damaged statistics", test_count);
	tap_run("random damage", test_random_damage);
	return tap_done();
}
