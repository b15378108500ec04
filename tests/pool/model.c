// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <string.h>
#include <tlsf.h>

#include "model.h"
#include "payload.h"

#define expect(condition) \
	((condition) ? (void)0 : model_fail(__FILE__, __LINE__, #condition))

#define SLOTS 64
#define PIECES 8
#define WORD sizeof(size_t)
#define CLASSES_PER_POWER (WORD == 8 ? 32 : 4)
#define FOREIGN 0xa5 /* Fills the pieces that are not the pool's. */

/* More than the padding of a block, or the record of an area. */
#define SLACK (8 * WORD + 2 * POOL_ALIGN)

struct slot {
	unsigned char *ptr;
	size_t size;
	uint8_t stamp;
};

/* The arena is cut into pieces, which come and go as areas. */
struct piece {
	unsigned char *start;
	size_t size;
	bool added;
};

static struct {
	void *pool;
	size_t arena_size;
	struct slot slots[SLOTS];
	struct piece pieces[PIECES];
	struct piece *home;
	size_t live;
	size_t queued; /* Deferred frees not yet carried out. */
	size_t failures;
	size_t peak;
	size_t unreported; /* Failures that the hook has yet to hear of. */
	uint8_t stamp;
	bool hooked;
	bool grows;
	bool defers; /* One deferred free takes a pool off the plain path. */
	bool locked;
} model;

struct model_tally model_tally;

static bool one_in(uint32_t odds)
{
	return model_draw(odds) == odds - 1;
}

/* Below @bound, each power of two as likely as the next. */
static size_t draw_scaled(size_t bound)
{
	uint32_t bits = 0;

	while (bound >> bits > 1)
		bits++;
	return model_draw((uint32_t)(bound >> model_draw(bits)));
}

static size_t draw_size(void)
{
	switch (model_draw(32)) {
	case 29:
		return SIZE_MAX - draw_scaled(1024);
	case 30:
		return tlsf_pool_largest(model.pool) + model_draw(2);
	case 31:
		return ((size_t)1 << model_draw(8 * WORD)) - model_draw(32);
	default:
		return draw_scaled(model.arena_size / 8);
	}
}

static size_t draw_align(void)
{
	return (size_t)1 << model_draw(one_in(16) ? 8 * WORD : 10);
}

/* Pieces */

static bool piece_touches(const struct piece *piece, const void *ptr,
			  size_t size)
{
	return piece->size &&
	       (uintptr_t)ptr < (uintptr_t)piece->start + piece->size &&
	       (uintptr_t)ptr + size > (uintptr_t)piece->start;
}

/* How many pieces a block lies in. All must be the pool's. */
static size_t pieces_under(const void *ptr, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < PIECES; i++) {
		if (piece_touches(&model.pieces[i], ptr, size)) {
			expect(model.pieces[i].added);
			count++;
		}
	}
	expect(count);
	return count;
}

static bool piece_is_untouched(const struct piece *piece)
{
	return all_bytes_are(piece->start, piece->size, FOREIGN);
}

static bool piece_is_busy(const struct piece *piece)
{
	for (size_t i = 0; i < SLOTS; i++) {
		const struct slot *slot = &model.slots[i];

		if (slot->ptr && piece_touches(piece, slot->ptr, slot->size))
			return true;
	}
	return false;
}

/* Hooks */

static unsigned long hook_lock(void *context)
{
	expect(context == &model && !model.locked);
	model.locked = true;
	return model.stamp;
}

static void hook_unlock(void *context, unsigned long state)
{
	expect(context == &model && model.locked && state == model.stamp);
	model.locked = false;
}

static void *hook_grow(size_t *size, void *context)
{
	expect(context == &model && model.locked);
	for (size_t i = 0; i < PIECES; i++) {
		struct piece *piece = &model.pieces[i];

		if (!piece->added && piece->size >= *size) {
			expect(piece_is_untouched(piece));
			piece->added = true;
			model_tally.grown++;
			*size = piece->size;
			return piece->start;
		}
	}
	return NULL;
}

static void hook_failed(size_t size, void *context)
{
	(void)size;
	expect(context == &model && !model.locked);
	model.unreported--;
}

/* Requests */

/* What the pool could promise before a request. */
struct forecast {
	bool must_succeed;
	bool must_fail;
	unsigned long grown;
};

/* The request may need up to @extra bytes beside its @size. */
static struct forecast forecast(size_t size, size_t extra)
{
	size_t largest = tlsf_pool_largest(model.pool);
	bool fits = largest && size <= largest;

	return (struct forecast){
		.must_succeed =
			!model.queued && fits && extra <= largest - size,
		.must_fail = !model.queued && !fits && !model.grows,
		.grown = model_tally.grown,
	};
}

static size_t align_extra(size_t align)
{
	return align > POOL_ALIGN ? align + SLACK : 0;
}

static void judge(struct forecast before, const void *result)
{
	bool grew = model_tally.grown != before.grown;

	expect(!before.must_succeed || (result && !grew));
	expect(!before.must_fail || !result);
	expect(!grew || result);
	if (!result) {
		model.failures++;
		model.unreported += model.hooked;
		model.queued = 0;
		model_tally.refused++;
	}
}

static void reclaim_some(size_t most)
{
	size_t count = model.queued < most ? model.queued : most;

	model.queued -= count;
	model_tally.reclaimed += count;
}

static void slot_fill(struct slot *slot, void *ptr, size_t size, size_t align)
{
	expect(is_multiple(ptr, POOL_ALIGN) && is_multiple(ptr, align));
	slot->ptr = ptr;
	slot->size = malloc_usable_size_ex(ptr, model.pool);
	slot->stamp = ++model.stamp;
	expect(slot->size >= size && slot->size - size < SLACK);
	model_tally.spanned += pieces_under(ptr, slot->size) > 1;
	stamp(ptr, slot->size, slot->stamp);
}

static void *slot_vacate(struct slot *slot)
{
	void *ptr = slot->ptr;

	expect(is_stamped(ptr, slot->size, slot->stamp));
	slot->ptr = NULL;
	model.live--;
	return ptr;
}

static void *call_alloc(uint32_t call, size_t align, size_t size)
{
	switch (call) {
	case 0:
		return memalign_ex(align, size, model.pool);
	case 1:
		return calloc_ex(1, size, model.pool);
	case 2:
		return tlsf_calloc(size, 1);
	case 3:
		return tlsf_malloc(size);
	case 4:
		return realloc_ex(NULL, size, model.pool);
	default:
		return malloc_ex(size, model.pool);
	}
}

static void step_alloc(struct slot *slot)
{
	uint32_t call = model_draw(8);
	bool zeroes = call == 1 || call == 2;
	bool by_default = call == 2 || call == 3;
	size_t align = call ? 1 : draw_align();
	size_t size = draw_size();
	struct forecast before =
		forecast(size, by_default ? WORD : align_extra(align));
	void *ptr = call_alloc(call, align, size);

	if (zeroes && !size) {
		expect(!ptr);
		return;
	}
	reclaim_some(2);
	judge(before, ptr);
	if (!ptr)
		return;
	expect(!zeroes || all_bytes_are(ptr, size, 0));
	slot_fill(slot, ptr, size, align);
	model.live++;
}

static void step_free(struct slot *slot)
{
	void *ptr = slot_vacate(slot);

	switch (model_draw(8)) {
	case 0:
		tlsf_free(ptr);
		break;
	case 1:
		expect(!realloc_ex(ptr, 0, model.pool));
		break;
	default:
		free_ex(ptr, model.pool);
	}
	reclaim_some(2);
}

static void step_release(struct slot *slot, bool later)
{
	if (!later || !model.defers) {
		step_free(slot);
		return;
	}
	tlsf_pool_free_deferred(model.pool, slot_vacate(slot));
	model.queued++;
}

static void *call_realloc(uint32_t call, void *ptr, size_t align, size_t size)
{
	switch (call) {
	case 0:
		return realloc_aligned_ex(ptr, align, size, model.pool);
	case 1:
		return tlsf_realloc(ptr, size);
	default:
		return realloc_ex(ptr, size, model.pool);
	}
}

static void step_realloc(struct slot *slot)
{
	uint32_t call = model_draw(4);
	size_t align = call ? 1 : draw_align();
	size_t size = draw_size();
	struct forecast before = forecast(size, WORD + align_extra(align));
	void *ptr;

	if (!size)
		return;
	before.must_fail = size > model.arena_size;
	ptr = call_realloc(call, slot->ptr, align, size);
	judge(before, ptr);
	if (size + WORD <= slot->size && size < slot->size &&
	    is_multiple(slot->ptr, align))
		expect(ptr == slot->ptr);
	if (!ptr) {
		expect(is_stamped(slot->ptr, slot->size, slot->stamp));
		return;
	}
	expect(is_stamped(ptr, size < slot->size ? size : slot->size,
			  slot->stamp));
	model_tally.moved += ptr != slot->ptr;
	slot_fill(slot, ptr, size, align);
}

/* Calls on the whole pool */

static struct tlsf_stats stats_now(void)
{
	struct tlsf_stats stats;

	tlsf_pool_stats(model.pool, &stats);
	return stats;
}

static void step_add(struct piece *piece)
{
	struct tlsf_stats before = stats_now();
	size_t gained;

	expect(piece->added || piece_is_untouched(piece));
	gained = add_new_area(piece->start, piece->size, model.pool);
	if (gained == (size_t)-1) {
		expect(piece->added || piece->size < 2 * SLACK ||
		       before.free < model.arena_size / 2);
		expect(stats_now().capacity == before.capacity);
		return;
	}
	expect(!piece->added);
	expect(gained <= piece->size + 2 * SLACK);
	/* A small area may cost more, in a larger table, than it gives. */
	expect(gained ? stats_now().free == before.free + gained :
			stats_now().free <= before.free);
	piece->added = true;
}

static void step_remove(struct piece *piece)
{
	size_t capacity = stats_now().capacity;

	if (tlsf_pool_remove_area(model.pool, piece->start, piece->size)) {
		expect(stats_now().capacity == capacity);
		return;
	}
	expect(piece->added && piece != model.home && !piece_is_busy(piece));
	expect(stats_now().capacity < capacity);
	memset(piece->start, FOREIGN, piece->size);
	piece->added = false;
	model_tally.removed++;
}

/* Without this, few areas would ever be empty when they are to be removed. */
static void step_evacuate(struct piece *piece)
{
	for (size_t i = 0; i < SLOTS; i++) {
		struct slot *slot = &model.slots[i];

		if (slot->ptr && piece_touches(piece, slot->ptr, slot->size))
			step_release(slot, true);
	}
}

static void step_reclaim(size_t most)
{
	size_t queued = model.queued;

	reclaim_some(most);
	expect(tlsf_pool_reclaim(model.pool, most) == queued - model.queued);
}

static void step_pool(void)
{
	struct piece *piece = &model.pieces[model_draw(PIECES)];

	switch (model_draw(8)) {
	case 0:
		step_reclaim(model_draw(4));
		break;
	case 1:
		tlsf_pool_reset_peak(model.pool);
		model.peak = get_used_size(model.pool);
		expect(get_max_size(model.pool) == model.peak);
		break;
	case 2:
		step_evacuate(piece);
		break;
	case 3:
	case 4:
		step_evacuate(piece);
		step_reclaim(SIZE_MAX);
		step_remove(piece);
		break;
	case 5:
		step_remove(piece);
		break;
	default:
		step_add(piece);
	}
}

/* After every step */

struct survey {
	uintptr_t reached;
	size_t used_blocks;
	size_t free_blocks;
	size_t free_bytes;
	size_t biggest;
	uintptr_t sum; /* Of the used blocks' addresses and sizes. */
};

static int survey_block(void *ptr, size_t size, int used, void *context)
{
	struct survey *survey = context;

	expect((uintptr_t)ptr > survey->reached);
	survey->reached = (uintptr_t)ptr + size;
	pieces_under(ptr, size);
	if (used) {
		survey->used_blocks++;
		survey->sum += (uintptr_t)ptr * size;
		return 0;
	}
	survey->free_blocks++;
	survey->free_bytes += size + WORD;
	if (size > survey->biggest)
		survey->biggest = size;
	return 0;
}

static uintptr_t slots_sum(void)
{
	uintptr_t sum = 0;

	for (size_t i = 0; i < SLOTS; i++)
		sum += (uintptr_t)model.slots[i].ptr * model.slots[i].size;
	return sum;
}

static struct survey verify(void)
{
	struct survey survey = { 0 };
	struct tlsf_stats stats;
	size_t largest;

	expect(tlsf_pool_check(model.pool) == TLSF_INTACT);
	stats = stats_now();
	largest = tlsf_pool_largest(model.pool);
	expect(!tlsf_pool_walk(model.pool, survey_block, &survey));
	expect(!model.locked && !model.unreported);

	/* A request that had to try harder has emptied the queue. */
	if (stats.blocks == model.live)
		model.queued = 0;
	expect(stats.blocks == model.live + model.queued);
	expect(survey.used_blocks == stats.blocks);
	expect(model.queued || survey.sum == slots_sum());
	expect(stats.free == survey.free_bytes);
	expect(stats.used + stats.free == stats.capacity);
	expect(stats.failures == model.failures);
	expect(stats.peak >= stats.used && stats.peak >= model.peak);
	model.peak = stats.peak;

	/* Only a block of its own class can hide the biggest. */
	expect(largest <= survey.biggest);
	expect(survey.biggest - largest <=
	       survey.biggest / CLASSES_PER_POWER + WORD);
	return survey;
}

/* Runs */

static void cut_arena(unsigned char *arena, size_t size)
{
	size_t home = model_draw(PIECES);
	size_t spare = size - 1024 - 4 * POOL_ALIGN;

	for (size_t i = 0; i < PIECES; i++) {
		struct piece *piece = &model.pieces[i];
		size_t share = spare / (PIECES - i);

		piece->start = arena;
		piece->size = one_in(2) ? draw_scaled(share + 2) / 2 : share;
		spare -= piece->size;
		if (i == home)
			piece->size += 1024 + 4 * POOL_ALIGN;
		arena += piece->size;
	}
	model.home = &model.pieces[home];
	model.home->added = true;
}

static void set_hooks(void)
{
	model.grows = one_in(2);
	expect(!tlsf_pool_set_lock(model.pool, hook_lock, hook_unlock, &model));
	expect(!tlsf_pool_set_failure_hook(model.pool, hook_failed, &model));
	expect(!tlsf_pool_set_grow(model.pool, model.grows ? hook_grow : NULL,
				   &model));
}

void model_begin(void *arena, size_t size)
{
	size_t largest;

	expect(size >= MODEL_ARENA_MIN);
	memset(&model, 0, sizeof(model));
	memset(arena, FOREIGN, size);
	model.arena_size = size;
	cut_arena(arena, size);
	model.pool = model.home->start;
	largest = init_memory_pool(model.home->size, model.pool);
	expect(largest != (size_t)-1);
	expect(largest == tlsf_pool_largest(model.pool));
	model.hooked = one_in(2);
	if (model.hooked)
		set_hooks();
	model.defers = one_in(2);
	verify();
}

void model_step(void)
{
	struct slot *slot = &model.slots[model_draw(SLOTS)];
	uint32_t choice = model_draw(16);

	if (choice == 15)
		step_pool();
	else if (!slot->ptr)
		step_alloc(slot);
	else if (choice < 6)
		step_realloc(slot);
	else
		step_release(slot, choice < 10);
	verify();
}

void model_end(void)
{
	size_t added = 0;

	for (size_t i = 0; i < SLOTS; i++) {
		if (model.slots[i].ptr)
			free_ex(slot_vacate(&model.slots[i]), model.pool);
	}
	tlsf_pool_reclaim(model.pool, SIZE_MAX);
	model.queued = 0;
	for (size_t i = 0; i < PIECES; i++) {
		added += model.pieces[i].added;
		expect(model.pieces[i].added ||
		       piece_is_untouched(&model.pieces[i]));
	}
	/* The pool's table and its hooks may each part two free blocks. */
	expect(verify().free_blocks <= added + 2);
	expect(tlsf_pool_set_default(NULL) == model.pool);
	destroy_memory_pool(model.pool);
}
