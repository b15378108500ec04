// SPDX-License-Identifier: MIT
/*
 * The table of heaps: which pool an index, an id or a block belongs to.
 *
 * A heap is a pool whose lock is heaps_lock(), so holding that lock also keeps
 * every pool's areas still. A block carries no mark of its heap: the innermost
 * area around it tells, since a heap may live in a block of another.
 */
#include "internal/heaps_platform.h"
#include "internal/hooks.h"
#include "internal/table.h"

struct heap {
	void *pool; /* NULL if the index is bad. Read without the lock. */
	int id;
};

static struct heap heaps[HEAPS_MAX];

/* Indexes given out, 0 among them. 0 before the first use. */
static int heap_count;

/* Heap 0's first region while there is no other heap: it needs no search. */
static size_t lone_length;

static bool some_are_nested;

#define load(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define store(variable, value) \
	__atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* Pools are read directly here, and Memcheck has their records hidden. */
static unsigned long table_lock(void)
{
	watch_prepare();
	watch_mute();
	return heaps_lock();
}

static void table_unlock(unsigned long state)
{
	heaps_unlock(state);
	watch_unmute();
}

/* The pool of the first heap from *@index on, or NULL. */
static struct pool *next_pool(int *index)
{
	while (*index < heap_count && !heaps[*index].pool)
		++*index;
	return *index < heap_count ? pool_of(heaps[*index].pool) : NULL;
}

#define for_each_heap(index, pool) \
	for ((index) = 0; ((pool) = next_pool(&(index))); (index)++)

static int index_of(int id)
{
	const struct pool *pool;
	int index;

	for_each_heap(index, pool) {
		if (heaps[index].id == id)
			return index;
	}
	return -1;
}

/* The area of @pool that holds all of the @length bytes at @base, or NULL. */
static struct area *area_around(const struct pool *pool, const void *base,
				size_t length)
{
	struct area *area = tlsf_area_from(pool, (uintptr_t)base);

	if (area && area_holds(area, base) &&
	    length <= area_end(area) - (uintptr_t)base)
		return area;
	return NULL;
}

static bool pool_overlaps(const struct pool *pool, const void *base,
			  size_t length)
{
	const struct area *area = tlsf_area_from(pool, (uintptr_t)base);

	return area && area->start < (uintptr_t)base + length;
}

/* Whether a region is all inside one block that @pool has handed out. */
static bool pool_has_lent(const struct pool *pool, const void *base,
			  size_t length)
{
	const struct area *area = area_around(pool, base, length);
	struct block *block;
	struct view view;

	if (!area)
		return false;
	for_each_block(block, pool, area) {
		size_t offset = block_distance(block, base);

		if (offset >= block_size(block))
			continue;
		if (block == table_block(pool))
			return false;
		block_view(pool, block, &view);
		offset = block_distance(view.ptr, base);
		return view.used && offset < view.size &&
		       length <= view.size - offset;
	}
	return false;
}

/* False if the region would trample on a heap. */
static bool region_is_spare(const void *base, size_t length)
{
	const struct pool *pool;
	int index;

	for_each_heap(index, pool) {
		if (!pool_overlaps(pool, base, length))
			continue;
		if (!pool_has_lent(pool, base, length))
			return false;
		store(some_are_nested, true);
	}
	return true;
}

static bool heap_publish(int index, void *pool, int id)
{
	const struct tlsf_lock *lock = heaps_chosen_lock();
	size_t length = area_end(pool_of(pool)->areas) - (uintptr_t)pool;

	if (lock && tlsf_pool_set_lock(pool, lock->lock, lock->unlock, NULL))
		return false;
	heaps[index].id = id;
	store(lone_length, !index && heap_count == 1 ? length : 0);
	store(heaps[index].pool, pool);
	return true;
}

static bool heap_make(int index, void *base, size_t length, int id)
{
	return index < HEAPS_MAX && !index == !id && index_of(id) < 0 &&
	       region_is_spare(base, length) &&
	       tlsf_pool_init(base, length) != (size_t)-1 &&
	       heap_publish(index, base, id);
}

/* A bad entry keeps its index, so that the others have the ones expected. */
static void heaps_load_table(const struct tlsf_heap_entry *table)
{
	for (int index = 0; index < HEAPS_MAX && table[index].base; index++) {
		heap_count = index + 1;
		heap_make(index, table[index].base, table[index].length,
			  table[index].id);
	}
}

static COLD void heaps_start(void)
{
	const struct tlsf_heap_entry *table = heaps_linked_table();
	const struct heap_port *port = heaps_port_with_memory();

	heap_count = 1;
	if (table && table[0].base)
		heaps_load_table(table);
	else if (port)
		heap_make(0, port->start,
			  block_distance(port->start, port->end), 0);
}

/* Takes the lock, for table_unlock(). If mapping heap 0 fails, tries again. */
static unsigned long heaps_begin(void)
{
	unsigned long state = table_lock();
	void *pool;

	if (unlikely(!heap_count))
		heaps_start();
	if (unlikely(!heaps[0].pool) && (pool = heaps_growing_pool()))
		heap_publish(0, pool, 0);
	return state;
}

EXPORT int tlsf_heap_install(void *base, size_t length, int id)
{
	unsigned long state = heaps_begin();
	int index = id ? heap_count : 0;

	if (!heap_make(index, base, length, id))
		index = -1;
	else if (id)
		heap_count++;
	table_unlock(state);
	return index;
}

EXPORT int tlsf_heap_lookup(int id)
{
	unsigned long state = heaps_begin();
	int index = index_of(id);

	table_unlock(state);
	return index;
}

EXPORT void *tlsf_heap_address_from_index(int index)
{
	if (index < 0 || index >= HEAPS_MAX)
		return NULL;
	if (unlikely(!load(heaps[index].pool)))
		table_unlock(heaps_begin());
	return load(heaps[index].pool);
}

struct tlsf_stats tlsf_heap_peek(void)
{
	const volatile struct pool *pool = pool_of(load(heaps[0].pool));
	struct tlsf_stats stats = { 0 };

	if (pool) {
		stats.used = pool->used;
		stats.peak = pool->peak;
		stats.capacity = pool->capacity;
		stats.free = stats.capacity - stats.used;
	}
	return stats;
}

bool tlsf_heap_extend(void *base, size_t length)
{
	void *pool = tlsf_heap_address_from_index(0);
	unsigned long state;
	bool held;

	if (!pool)
		return !tlsf_heap_install(base, length, 0);
	state = table_lock();
	held = area_around(pool_of(pool), base, length) ||
	       (region_is_spare(base, length) &&
		tlsf_area_add(pool_of(pool), base, length, false) !=
			(size_t)-1);
	table_unlock(state);
	return held;
}

/* No block is at the very start of an area, so that belongs further out. */
static void *pool_around(const void *ptr)
{
	const struct pool *pool;
	uintptr_t innermost = 0;
	void *handle = NULL;
	int index;

	for_each_heap(index, pool) {
		const struct area *area = area_around(pool, ptr, 1);

		if (area && area->start > innermost &&
		    area->start != (uintptr_t)ptr) {
			innermost = area->start;
			handle = heaps[index].pool;
		}
	}
	return handle;
}

/* Ends the heaps that live in a block, before their memory is used again. */
static void heaps_end_within(const void *block, size_t size)
{
	unsigned long state = table_lock();
	const struct pool *pool;
	int index;

	for_each_heap(index, pool) {
		if (block_distance(block, pool) < size)
			store(heaps[index].pool, NULL);
	}
	table_unlock(state);
}

void *tlsf_heap_pool_of(void *ptr)
{
	size_t length = load(lone_length);
	void *first = load(heaps[0].pool);
	unsigned long state;
	void *pool;

	if (likely(first && block_distance(first, ptr) < length))
		return first;
	state = table_lock();
	pool = pool_around(ptr);
	table_unlock(state);
	if (unlikely(!pool)) {
		watch_mute();
		tlsf_misuse_report(first ? pool_of(first) : NULL,
				   TLSF_BAD_POINTER, ptr, 0);
		watch_unmute();
	}
	return pool;
}

void *tlsf_heap_pool_to_free(void *ptr)
{
	void *pool = tlsf_heap_pool_of(ptr);

	if (pool && unlikely(load(some_are_nested)))
		heaps_end_within(ptr, malloc_usable_size_ex(ptr, pool));
	return pool;
}

bool tlsf_heap_outline(int index, struct heap_outline *outline)
{
	void *pool = tlsf_heap_address_from_index(index);
	const struct area *area;
	unsigned long state;

	if (!pool)
		return false;
	state = table_lock();
	outline->id = heaps[index].id;
	outline->start = tlsf_area_from(pool_of(pool), 0)->start;
	for_each_area(area, pool_of(pool))
		outline->end = area_end(area);
	table_unlock(state);
	return true;
}
