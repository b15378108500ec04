// SPDX-License-Identifier: MIT
/* Pools that map their own memory, and giving memory back. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../internal/area.h"
#include "../internal/call.h"

#define MAPPING_MIN ((size_t)64 << 10)
#define KNOWN_FLAGS                                                     \
	(TLSF_POOL_THREAD_SAFE | TLSF_POOL_PREFAULT | TLSF_POOL_MLOCK | \
	 TLSF_POOL_CHECKED)

static size_t page_size(void)
{
	return (size_t)getpagesize();
}

static void *map(size_t size, unsigned int flags)
{
	void *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS |
			     (flags & TLSF_POOL_PREFAULT ? MAP_POPULATE : 0),
		     -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	if (flags & TLSF_POOL_MLOCK && mlock(memory, size)) {
		munmap(memory, size);
		return NULL;
	}
	return memory;
}

bool tlsf_is_mapped(const void *address)
{
	int saved_errno = errno;
	unsigned char resident;
	bool mapped =
		!mincore((void *)round_down((uintptr_t)address, page_size()), 1,
			 &resident);

	errno = saved_errno;
	return mapped;
}

static struct platform_state *state_of(struct pool *pool)
{
	return &tlsf_hooks_edit(pool)->platform;
}

/* Unmaps the library's mappings that hold no block. Returns their size. */
static size_t pool_unmap_empty(struct pool *pool)
{
	size_t unmapped = 0;
	uintptr_t end = 0;
	struct area *area;

	while ((area = tlsf_area_from(pool, end))) {
		uintptr_t start = area->start;

		end = area_end(area);
		if (!area->mapped || !tlsf_area_remove(pool, area, start, end))
			continue;
		if (munmap((void *)start, end - start)) {
			tlsf_area_add(pool, (void *)start, end - start, true);
			continue;
		}
		state_of(pool)->mapped -= end - start;
		unmapped += end - start;
	}
	return unmapped;
}

/*
 * Half the capacity. Free memory that was too small for @least suggests a
 * buffer that is replaced by ever larger ones, so the next gets room too, if
 * far from the limit.
 */
static size_t growth_for(struct pool *pool, size_t least)
{
	const struct platform_state *state = state_of(pool);
	size_t size;

	watch_mute();
	size = max_size(pool->capacity / 2, MAPPING_MIN);
	if (least < (state->limit - state->mapped) / 8)
		size = max_size(size,
				least + min_size(least, pool_free_bytes(pool)) /
						2);
	watch_unmute();
	return round_up(size, page_size());
}

static void unmap_outgrown(struct pool *pool)
{
	watch_mute();
	pool_unmap_empty(pool);
	watch_unmute();
}

/* Empty mappings go, unless the program has asked to have them faulted in. */
static void *pool_map_more(size_t *size, void *context)
{
	struct pool *pool = context;
	struct platform_state *state = state_of(pool);
	size_t least = round_up(*size, page_size());
	int saved_errno = errno;
	void *memory = NULL;

	if (least <= state->limit && least > state->limit - state->mapped)
		unmap_outgrown(pool);
	*size = growth_for(pool, least);
	*size = min_size(max_size(*size, least), state->limit - state->mapped);
	while (*size >= least && !(memory = map(*size, state->flags)) &&
	       *size > least)
		*size = max_size(round_down(*size / 2, page_size()), least);
	if (memory)
		state->mapped += *size;
	if (memory && !(state->flags & (TLSF_POOL_PREFAULT | TLSF_POOL_MLOCK)))
		unmap_outgrown(pool);
	errno = saved_errno;
	return memory;
}

static size_t limit_in_pages(size_t limit)
{
	return round_down(limit ? limit : SIZE_MAX, page_size());
}

EXPORT int tlsf_pool_set_mmap(void *pool, size_t limit, unsigned int flags)
{
	struct hooks *hooks;

	if (flags & ~KNOWN_FLAGS ||
	    (flags & TLSF_POOL_THREAD_SAFE && tlsf_pool_set_mutex(pool)) ||
	    (flags & TLSF_POOL_CHECKED && tlsf_pool_set_checked(pool)) ||
	    tlsf_pool_set_grow(pool, pool_map_more, pool_of(pool)))
		return -1;
	hooks = tlsf_hooks_edit(pool);
	hooks->grow_maps = true;
	hooks->platform.flags = flags;
	hooks->platform.limit =
		max_size(limit_in_pages(limit), hooks->platform.mapped);
	return 0;
}

EXPORT void *tlsf_pool_create(size_t initial, size_t limit, unsigned int flags)
{
	size_t size = initial ? initial : MAPPING_MIN;
	struct pool *pool;

	if (flags & ~KNOWN_FLAGS || (limit && initial > limit) ||
	    !limit_in_pages(limit)) {
		errno = EINVAL;
		return NULL;
	}
	if (size >= BLOCK_LIMIT) {
		errno = ENOMEM;
		return NULL;
	}
	size = min_size(round_up(size, page_size()), limit_in_pages(limit));
	pool = map(size, flags);
	if (!pool)
		return NULL;
	if (tlsf_pool_init(pool, size) == (size_t)-1 ||
	    tlsf_pool_set_mmap(pool, limit, flags)) {
		munmap(pool, size);
		errno = EINVAL;
		return NULL;
	}
	watch_mute();
	pool->areas->mapped = true;
	pool->areas->seal = area_seal(pool->areas);
	watch_unmute();
	state_of(pool)->mapped = size;
	if (pool->hooks->is_checked)
		tlsf_audit_add(pool);
	return pool;
}

static void area_unmap(const struct area *area)
{
	munmap((void *)area->start, area_end(area) - area->start);
}

/* Children first, since each record goes with its area. */
static void tree_unmap(const struct area *area, const struct area *spared)
{
	if (!area)
		return;
	tree_unmap(area->lower, spared);
	tree_unmap(area->higher, spared);
	if (area->mapped && area != spared)
		area_unmap(area);
}

bool tlsf_unmap_areas(struct pool *pool)
{
	const struct hooks *hooks = pool_hooks(pool);
	int saved_errno = errno;
	const struct area *home;

	if (!hooks || !hooks->platform.mapped)
		return false;
	if (hooks->is_checked)
		tlsf_audit_remove(pool);
	pool_note(pool, POOL_UNMAPPING, 0, 0);
	tlsf_mutex_forget(pool);
	home = tlsf_area_from(pool, (uintptr_t)pool);
	tree_unmap(pool->areas, home);
	if (home->mapped)
		area_unmap(home);
	else /* Now it refuses every request, and can be destroyed again. */
		memset(pool, 0, sizeof(*pool));
	errno = saved_errno;
	return true;
}

/* Drops the whole pages between a free block's links and its footer. */
static size_t block_purge(const struct block *block)
{
	uintptr_t start = round_up((uintptr_t)(block + 1), page_size());
	uintptr_t end = round_down(
		(uintptr_t)block_prev_footer(block_next(block)), page_size());

	if (start >= end || madvise((void *)start, end - start, MADV_DONTNEED))
		return 0;
	return end - start;
}

static size_t pool_trim(struct call *call)
{
	int saved_errno = errno;
	struct block *block;
	struct area *area;
	size_t trimmed;

	call_flush(call);
	trimmed = pool_unmap_empty(call->pool);
	for_each_area(area, call->pool) {
		for_each_block(block, call->pool, area) {
			if (!block_is_used(block))
				trimmed += block_purge(block);
		}
	}
	errno = saved_errno;
	return trimmed;
}

/* Whether no area is the caller's: its memory may be gone by now. */
static bool tree_is_all_ours(const struct area *area)
{
	return !area ||
	       (tlsf_is_mapped(area) && area->seal == area_seal(area) &&
		area->mapped && tree_is_all_ours(area->lower) &&
		tree_is_all_ours(area->higher));
}

void tlsf_release_mappings(struct pool *pool)
{
	struct call call = { pool, pool_hooks(pool), NULL, 0 };

	if (tree_is_all_ours(pool->areas))
		pool_trim(&call);
}

EXPORT size_t tlsf_pool_trim(void *pool)
{
	struct call call = call_enter(pool);
	size_t trimmed = pool_trim(&call);

	call_leave(&call);
	return trimmed;
}
