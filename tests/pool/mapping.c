// SPDX-License-Identifier: MIT
/* Pools that map their own memory, also when the system refuses. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "pages.h"

/* The library's calls come to the three functions below. */
static volatile struct {
	size_t maps;
	size_t mapped; /* Bytes, less those unmapped. */
	size_t locked;
	size_t largest_map;
	void *place; /* Where to map next, if not NULL. */
	bool munmap_fails;
	bool mlock_fails;
} kernel;

static int refuse(void)
{
	errno = ENOMEM;
	return -1;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd,
	   off_t offset)
{
	void *memory;

	if (size > kernel.largest_map)
		return (void *)(intptr_t)refuse();
	if (kernel.place) {
		address = kernel.place;
		flags |= MAP_FIXED;
	}
	memory = mmap64(address, size, protection, flags, fd, offset);
	if (memory != MAP_FAILED) {
		kernel.maps++;
		kernel.mapped += size;
	}
	return memory;
}

int munmap(void *address, size_t size)
{
	if (kernel.munmap_fails)
		return refuse();
	kernel.mapped -= size;
	return (int)syscall(SYS_munmap, address, size);
}

int mlock(const void *address, size_t size)
{
	(void)address;
	if (kernel.mlock_fails)
		return refuse();
	kernel.locked += size;
	return 0;
}

static size_t resident_pages(void *start, size_t size)
{
	char *page = (char *)start - (uintptr_t)start % PAGE;
	size_t count = 0;

	for (; page < (char *)start + size; page += PAGE) {
		unsigned char state;

		require(!mincore(page, PAGE, &state));
		count += state & 1;
	}
	return count;
}

static void *create(size_t initial, size_t limit, unsigned int flags)
{
	void *pool = tlsf_pool_create(initial, limit, flags);

	require(pool && is_intact(pool));
	return pool;
}

static void destroy(void *pool)
{
	require(is_intact(pool));
	destroy_memory_pool(pool);
	require(!kernel.mapped);
}

static void test_create(void)
{
	void *pool = create(MIB + 1, 0, 0);

	require(kernel.mapped == MIB + PAGE && !tlsf_pool_set_default(NULL));
	require(!stats_of(pool).blocks);
	require(malloc_ex(tlsf_pool_largest(pool), pool) && kernel.maps == 1);
	destroy(pool);
	destroy(create(1, 0, 0));
	destroy(create(0, PAGE, TLSF_POOL_THREAD_SAFE));
}

static bool create_fails(size_t initial, size_t limit, unsigned int flags,
			 int error)
{
	errno = 0;
	return !tlsf_pool_create(initial, limit, flags) && errno == error &&
	       !kernel.mapped;
}

static void test_create_refused(void)
{
	require(create_fails(0, 0, 1u << 30, EINVAL));
	require(create_fails(2 * MIB, MIB, 0, EINVAL));
	require(create_fails(0, PAGE - 1, 0, EINVAL));
	require(create_fails(SIZE_MAX, 0, 0, ENOMEM));
	require(create_fails(SIZE_MAX - PAGE, SIZE_MAX, 0, ENOMEM));
	kernel.mlock_fails = true;
	require(create_fails(0, 0, TLSF_POOL_MLOCK, ENOMEM));
	kernel.largest_map = 0;
	require(create_fails(0, 0, 0, ENOMEM));
}

static void test_geometric(void)
{
	void *pool = create(0, 0, 0);

	while (get_used_size(pool) < 64 * MIB)
		require(malloc_ex(30 * KIB, pool));
	require(kernel.maps < 25 && kernel.mapped < 128 * MIB);
	require(!stats_of(pool).failures);
	destroy(pool);
}

static void test_limit(void)
{
	void *pool = create(0, MIB + 1, 0);

	require(!malloc_ex(MIB, pool) && !malloc_ex(SIZE_MAX, pool));
	require(kernel.maps == 1);
	while (malloc_ex(1000, pool))
		continue;
	require(kernel.mapped <= MIB && get_used_size(pool) > MIB / 100 * 98);
	destroy(pool);
}

static void test_limit_reuses(void)
{
	void *pool = create(0, 4 * MIB, 0);

	for (size_t size = MIB; size < 4 * MIB - 256 * KIB; size += 200 * KIB) {
		void *block = malloc_ex(size, pool);

		require(block && kernel.mapped <= 4 * MIB);
		free_ex(block, pool);
	}
	destroy(pool);
}

static void test_near_page_multiples(void)
{
	for (size_t less = 0; less < 5 * KIB; less += less < 128 ? 4 : 40) {
		void *pool = create(1, 0, 0);

		kernel.maps = 0;
		require(malloc_ex(64 * PAGE - less, pool) && kernel.maps == 1);
		require(memalign_ex(MIB, 64 * PAGE - less, pool));
		require(kernel.maps == 2);
		destroy(pool);
	}
}

static void test_enlarged_buffer(void)
{
	void *pool = create(0, 0, 0);
	unsigned char *buffer = NULL;

	for (size_t count = 0; count < 1000; count++) {
		buffer = realloc_ex(buffer, (count + 1) * PAGE, pool);
		require(buffer);
		stamp(buffer + count * PAGE, 64, (uint8_t)count);
	}
	for (size_t count = 0; count < 1000; count++)
		require(is_stamped(buffer + count * PAGE, 64, (uint8_t)count));
	require(kernel.maps < 25 && kernel.mapped < 5 * (1000 * PAGE));
	destroy(pool);
}

static void test_replaced_buffer(void)
{
	void *pool = create(0, 0, 0), *old = NULL;

	for (size_t size = PAGE; size <= 1000 * PAGE; size += PAGE) {
		void *buffer = malloc_ex(size, pool);

		require(buffer && kernel.mapped < MIB / 2 + 7 * size / 2);
		free_ex(old, pool);
		old = buffer;
	}
	require(kernel.maps < 50);
	destroy(pool);
}

static void test_outgrown_mappings(void)
{
	void *pool = create(0, 10 * MIB, 0);
	size_t mapped;

	free_ex(malloc_ex(3 * MIB, pool), pool);
	require(malloc_ex(4 * MIB, pool) && malloc_ex(5 * MIB, pool));
	destroy(pool);

	pool = create(0, 0, TLSF_POOL_PREFAULT);
	free_ex(malloc_ex(MIB, pool), pool);
	mapped = kernel.mapped;
	kernel.largest_map = 8 * MIB;
	require(!malloc_ex(9 * MIB, pool) && kernel.mapped == mapped);
	require(malloc_ex(2 * MIB, pool) && kernel.mapped > mapped + 2 * MIB);
	destroy(pool);
}

static void test_no_room_for_mutex(void)
{
	static char buffers[200][4096];
	size_t count = 0;

	kernel.largest_map = 0;
	do {
		require(count < COUNT(buffers));
		require(tlsf_pool_init(buffers[count], 4096) != REFUSED);
	} while (!tlsf_pool_set_mutex(buffers[count++]));
	require(count > 50 && malloc_ex(1, buffers[count - 1]));
}

static void test_empty_and_checked(void)
{
	static char control[2048], area[16384];
	int small, large;

	setenv("TLSF_CHECK", "1", 1);
	small = tlsf_pool_init_empty(control, 450);
	large = tlsf_pool_init_empty(control, sizeof(control));
	unsetenv("TLSF_CHECK");
	require(small == -1 && !large && !malloc_ex(1, control));
	require(add_new_area(area, sizeof(area), control) != REFUSED);
	require(malloc_usable_size_ex(malloc_ex(1, control), control) == 1);
}

static void test_prefault(void)
{
	void *pool = create(MIB, 0, TLSF_POOL_PREFAULT);

	require(resident_pages(pool, MIB) == MIB / PAGE);
	require(resident_pages(malloc_ex(MIB, pool), MIB) >= MIB / PAGE);
	require(!kernel.locked);
	destroy(pool);

	pool = create(0, 0, 0);
	require(resident_pages(malloc_ex(64 * MIB, pool), 64 * MIB) <
		8 * MIB / PAGE);
	destroy(pool);
}

static void test_mlock(void)
{
	void *pool = create(0, 0, TLSF_POOL_MLOCK);
	size_t layout;

	require(malloc_ex(MIB, pool) && kernel.locked == kernel.mapped);
	layout = layout_of(pool);
	kernel.mlock_fails = true;
	require(!malloc_ex(MIB, pool) && kernel.locked == kernel.mapped);
	require(layout_of(pool) == layout);
	destroy(pool);
}

static void test_mmap_fails(void)
{
	void *pool = create(8 * MIB, 0, 0);
	void *block = malloc_ex(100, pool);
	size_t layout;

	stamp(block, 100, 5);
	exhaust(pool);
	layout = layout_of(pool);
	kernel.largest_map = 0;
	errno = EDOM;
	require(!malloc_ex(1, pool) && !realloc_ex(block, 200, pool));
	require(errno == EDOM && stats_of(pool).failures == 2);
	require(layout_of(pool) == layout && is_stamped(block, 100, 5));

	/* Less than the pool would like, but enough. */
	kernel.largest_map = 100 * KIB;
	require(malloc_ex(80 * KIB, pool) && errno == EDOM);
	destroy(pool);
}

static void grow_to_rlimit(void)
{
	void *pool = create(0, 0, 0);
	FILE *statm = fopen("/proc/self/statm", "r");
	struct rlimit limit;
	char pages[32];

	require(statm && fgets(pages, sizeof(pages), statm) && !fclose(statm));
	require(!getrlimit(RLIMIT_AS, &limit));
	limit.rlim_cur = strtoul(pages, NULL, 10) * PAGE + 32 * MIB;
	require(!setrlimit(RLIMIT_AS, &limit));
	while (malloc_ex(100 * KIB, pool))
		require(get_used_size(pool) < 40 * MIB);
	require(get_used_size(pool) > 28 * MIB);
	destroy(pool);
}

static void test_rlimit(void)
{
	in_child(grow_to_rlimit);
}

static void test_callers_pool(void)
{
	static char pool[KIB];

	require(init_memory_pool(sizeof(pool), pool) != REFUSED);
	require(!tlsf_malloc(KIB) && !kernel.maps);
	require(tlsf_pool_set_mmap(pool, 0, 1u << 30) == -1);
	require(!tlsf_pool_set_mmap(pool, 2 * MIB, 0));
	destroy(pool);
	require(is_within(tlsf_malloc(1), pool, sizeof(pool)));

	require(tlsf_malloc(MIB) && !tlsf_malloc(MIB));
	destroy(pool);
	require(!tlsf_pool_set_default(NULL));
	destroy_memory_pool(pool);
	require(!malloc_ex(1, pool) && !kernel.mapped);
	require(add_new_area(pool + KIB / 2, KIB / 2, pool) == REFUSED);
}

static void test_full_pool(void)
{
	static char pool[KIB];

	require(tlsf_pool_init(pool, sizeof(pool)) != REFUSED);
	exhaust(pool);
	require(tlsf_pool_set_mmap(pool, 0, 0) == -1);
	require(tlsf_pool_set_mmap(pool, 0, TLSF_POOL_THREAD_SAFE) == -1);
	require(tlsf_pool_set_mutex(pool) == -1 && is_intact(pool));
}

static void test_own_mappings_stay_apart(void)
{
	static char pool[KIB];
	unsigned char *below = map_guarded(4 * MIB);
	unsigned char *own = below + MIB;
	unsigned char *above;

	require(tlsf_pool_init(pool, sizeof(pool)) != REFUSED);
	require(!tlsf_pool_set_mmap(pool, 0, 0));
	kernel.mapped = 0;
	kernel.place = own;
	free_ex(malloc_ex(MIB, pool), pool);
	above = own + kernel.mapped;
	require(add_new_area(below, MIB, pool) != REFUSED);
	require(add_new_area(above, MIB, pool) != REFUSED);
	require(tlsf_pool_largest(pool) < MIB + MIB / 2);
	require(tlsf_pool_remove_area(pool, own, above - own) == -1);
	destroy(pool);
	memset(below, 0, MIB);
	memset(above, 0, MIB);
}

static void test_trim(void)
{
	void *pool = create(4 * MIB, 0, 0);
	void *hole = calloc_ex(MIB, 1, pool);
	void *kept = malloc_ex(10000, pool);

	stamp(kept, 10000, 6);
	free_ex(hole, pool);
	free_ex(malloc_ex(8 * MIB, pool), pool);
	require(tlsf_pool_trim(pool) > 11 * MIB && kernel.mapped == 4 * MIB);
	require(resident_pages(hole, MIB) <= 3);
	require(is_stamped(kept, 10000, 6) && malloc_ex(MIB, pool) == hole);
	destroy(pool);
}

static void test_trim_refused(void)
{
	void *pool = create(0, 0, 0);
	void *block = malloc_ex(8 * MIB, pool);

	free_ex(block, pool);
	kernel.munmap_fails = true;
	errno = EDOM;
	require(tlsf_pool_trim(pool) < kernel.mapped && errno == EDOM);
	kernel.munmap_fails = false;
	require(malloc_ex(8 * MIB, pool) && kernel.maps == 2);
	destroy(pool);
}

static void test_fallback(void)
{
	static char pool[KIB];
	void *block;

	kernel.largest_map = 0;
	errno = EDOM;
	require(!tlsf_malloc(1) && errno == EDOM);
	kernel.largest_map = SIZE_MAX;
	block = tlsf_calloc(MIB, 1);
	require(block && !tlsf_pool_set_default(NULL));

	require(init_memory_pool(sizeof(pool), pool) != REFUSED);
	block = tlsf_realloc(block, 4 * MIB);
	require(block && all_bytes_are(block, MIB, 0));
	tlsf_free(block);
	require(!stats_of(pool).blocks && errno == EDOM);
}

static void run(const char *name, void (*test)(void))
{
	kernel = (__typeof__(kernel)){ .largest_map = SIZE_MAX };
	tap_run(name, test);
}

int main(void)
{
	run("a created pool leaves the default alone", test_create);
	run("a refused one says why, and leaks nothing", test_create_refused);
	run("growth is geometric", test_geometric);
	run("growth stops at the limit", test_limit);
	run("empty mappings make room under the limit", test_limit_reuses);
	run("one mapping serves sizes near a page multiple",
	    test_near_page_multiples);
	run("a buffer enlarged 1,000 times", test_enlarged_buffer);
	run("or replaced by a larger one as often", test_replaced_buffer);
	run("that costs no room, and no prefaulted memory",
	    test_outgrown_mappings);
	run("memory is faulted in only when asked", test_prefault);
	run("memory is locked, or not used", test_mlock);
	run("a failing mmap changes nothing", test_mmap_fails);
	run("growth under RLIMIT_AS", test_rlimit);
	run("a caller's pool grows only when asked", test_callers_pool);
	run("a full pool cannot be set up to grow", test_full_pool);
	run("a caller's areas stay apart from the library's",
	    test_own_mappings_stay_apart);
	run("trim unmaps and purges, and keeps blocks", test_trim);
	run("a failing munmap loses no memory", test_trim_refused);
	run("with no default, a pool grows through mmap", test_fallback);
	run("a mutex may be refused", test_no_room_for_mutex);
	run("TLSF_CHECK reaches a pool that starts empty",
	    test_empty_and_checked);
	return tap_done();
}
