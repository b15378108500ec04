// SPDX-License-Identifier: MIT
/* A library that is unloaded leaves next to nothing of its own pools behind. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../support/tap.h"

#define ROUNDS 50
#define BLOCKS 100

struct usage {
	long mapped;
	long resident;
};

static struct usage usage_now(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	struct usage pages;

	require(file &&
		fscanf(file, "%ld %ld", &pages.mapped, &pages.resident) == 2);
	fclose(file);
	return pages;
}

static void *library_open(void)
{
	char path[4096];
	void *library;

	snprintf(path, sizeof(path), "%s/lib/.libs/libtlsf.so",
		 getenv("top_builddir"));
	library = dlopen(path, RTLD_NOW);
	require(library);
	return library;
}

static void use_and_unload(bool with_heap)
{
	void *library = library_open(), *blocks[BLOCKS];
	void *(*take)(size_t), *(*heap_take)(int, size_t);
	void (*give)(void *), (*heap_give)(int, void *);

	take = dlsym(library, "tlsf_malloc");
	give = dlsym(library, "tlsf_free");
	heap_take = dlsym(library, "tlsf_heap_malloc");
	heap_give = dlsym(library, "tlsf_heap_free");
	for (int i = 0; i < BLOCKS; i++)
		blocks[i] = memset(with_heap ? heap_take(0, 5000) : take(5000),
				   1, 5000);
	for (int i = 0; i < BLOCKS; i++) {
		if (with_heap)
			heap_give(0, blocks[i]);
		else
			give(blocks[i]);
	}
	dlclose(library);
}

/* In pages for each round. */
static struct usage left_behind(bool with_heap)
{
	struct usage before, after;

	use_and_unload(with_heap);
	before = usage_now();
	for (int round = 0; round < ROUNDS; round++)
		use_and_unload(with_heap);
	after = usage_now();
	return (struct usage){ (after.mapped - before.mapped) / ROUNDS,
			       (after.resident - before.resident) / ROUNDS };
}

static void require_little(struct usage left)
{
	require(left.mapped <= 65536 / getpagesize() + 1 && left.resident <= 4);
}

static void test_default(void)
{
	struct usage left = left_behind(false);

	require_little(left);
#if __has_include(<sys/single_threaded.h>)
	require(!left.mapped);
#endif
}

static void test_heap(void)
{
	require_little(left_behind(true));
}

static void test_callers_area(void)
{
	const size_t size = 1 << 20;
	void *library = library_open();
	void *(*handle_of)(int) =
		dlsym(library, "tlsf_heap_address_from_index");
	size_t (*add)(void *, size_t, void *) = dlsym(library, "add_new_area");
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(add(area, size, handle_of(0)) < size && !munmap(area, size));
	require(!dlclose(library));
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void test_with_threads(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, do_nothing, NULL));
	require_little(left_behind(false));
	pthread_join(thread, NULL);
}

int main(void)
{
	tap_run("the pool of the default calls", test_default);
	tap_run("heap 0", test_heap);
	tap_run("heap 0 with an area that is gone", test_callers_area);
	tap_run("in a process with threads", test_with_threads);
	return tap_done();
}
