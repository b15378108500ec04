// SPDX-License-Identifier: MIT
/* A libc port: the C library itself allocates from heap 0, under its lock. */
#include <errno.h>
#include <malloc.h>
#include <sys/lock.h>
#include <tlsf/heap.h>

#include "tests/pool/inspect.h"

extern char __heap_start[], __heap_end[];

/* Stands for an RTOS's glue. The compiler assumes malloc() changes neither. */
static volatile int locks, depth;
static volatile size_t zero, huge = SIZE_MAX - 3;
static char *early;

#ifdef __PICOLIBC__
struct __lock {
	char unused;
} __lock___libc_recursive_mutex;

void __retarget_lock_acquire_recursive(_LOCK_T lock)
{
	locks += lock == &__lock___libc_recursive_mutex;
	depth++;
}

void __retarget_lock_release_recursive(_LOCK_T lock)
{
	(void)lock;
	depth--;
}
#else
void __malloc_lock(struct _reent *reent)
{
	locks += reent == _REENT;
	depth++;
}

void __malloc_unlock(struct _reent *reent)
{
	(void)reent;
	depth--;
}
#endif

static __attribute__((constructor)) void allocate_early(void)
{
	early = strdup("before main");
}

static size_t blocks(void)
{
	require(is_intact(__heap_start));
	return stats_of(__heap_start).blocks;
}

static bool is_in_heap(const void *ptr)
{
	return is_within(ptr, __heap_start,
			 (uintptr_t)__heap_end - (uintptr_t)__heap_start);
}

/* Frees @ptr, and says whether it was a block of heap 0, aligned as given. */
static bool was_block(void *ptr, size_t align)
{
	bool good = is_in_heap(ptr) && is_multiple(ptr, align);
	size_t before = blocks();

	free(ptr);
	return good && blocks() == before - 1;
}

static bool failed_with(void *ptr, int error)
{
	bool failed = !ptr && errno == error;

	free(ptr);
	errno = 0;
	return failed;
}

static void test_early(void)
{
	require(heap_address_from_index(0) == __heap_start);
	require(early && !strcmp(early, "before main"));
	require(was_block(early, POOL_ALIGN));
}

static void test_library(void)
{
	char *text = NULL;

	require(was_block(strdup("copy"), POOL_ALIGN));
	require(asprintf(&text, "%300d", 7) == 300 && text[299] == '7');
	require(was_block(text, POOL_ALIGN));
	require(was_block(reallocarray(NULL, 10, 10), POOL_ALIGN));
#ifndef __PICOLIBC__
	require(is_in_heap(stdout->_bf._base)); /* Made by the first printf. */
#endif
}

static void test_plain_names(void)
{
	char *block = malloc(100);
	char *larger;

	require(block && malloc_usable_size(block) >= 100);
	stamp(block, 100, 1);
	larger = realloc(block, 5000);
	require(larger && is_stamped(larger, 100, 1));
	memset(larger, 0xff, 5000);
	require(was_block(larger, POOL_ALIGN));
	block = calloc(50, 100);
	require(block && all_bytes_are(block, 5000, 0));
	require(was_block(block, POOL_ALIGN));
}

static void test_zero_sizes(void)
{
	size_t before = blocks();

	errno = 0;
	require(was_block(malloc(zero), POOL_ALIGN));
	require(was_block(calloc(zero, 4), POOL_ALIGN));
	require(failed_with(realloc(malloc(10), zero), 0));
	require(blocks() == before && !malloc_usable_size(NULL));
}

static void test_aligned(void)
{
	static volatile size_t odd = 24;
	void *block = NULL;

	require(was_block(memalign(256, 10), 256));
	require(was_block(aligned_alloc(64, 128), 64));
	require(was_block(valloc(10), 4096));
	require(failed_with(memalign(odd, 10), EINVAL));
	require(posix_memalign(&block, odd, 10) == EINVAL);
	require(posix_memalign(&block, 2, 10) == EINVAL);
	require(posix_memalign(&block, 64, huge) == ENOMEM && !block);
	require(!posix_memalign(&block, 512, 10) && was_block(block, 512));
}

static void test_too_large(void)
{
	char *volatile block = strdup("kept");

	require(failed_with(malloc(huge), ENOMEM));
	require(failed_with(calloc(huge / 2 + 3, 2), ENOMEM));
	require(failed_with(memalign(64, huge), ENOMEM));
	require(failed_with(realloc(block, huge), ENOMEM));
	require(!strcmp(block, "kept") && was_block(block, POOL_ALIGN));
}

static void test_any_heap(void)
{
	static char other[2048];
	void *block = heap_malloc(heap_install(other, sizeof(other), 9), 10);

	require(block);
	block = realloc(block, 500);
	require(is_within(block, other, sizeof(other)));
	require(malloc_usable_size(block) >= 500);
	free(block);
	require(is_intact(other) && !stats_of(other).blocks);
}

static void test_statistics(void)
{
	struct mallinfo info = mallinfo();
	struct tlsf_stats stats = stats_of(__heap_start);

	require(info.arena == stats.capacity && info.uordblks == stats.used);
	require(info.fordblks == stats.free && info.usmblks == stats.peak);
	require(info.ordblks == free_blocks(__heap_start));
	require(!mallopt(M_TOP_PAD, 0) && !malloc_trim(0));
	fputs("# ", stderr);
	malloc_stats();
}

static void test_lock(void)
{
	int before = locks;
	void *volatile block = malloc(1);

	require(locks == before + 1);
	free(block);
	require(locks > before + 1 && !depth);
}

#ifndef __PICOLIBC__
static void test_reentrant_names(void)
{
	static struct _reent task;
	void *block = _realloc_r(&task, _calloc_r(&task, 2, 5), 100);

	require(_malloc_usable_size_r(&task, block) >= 100);
	require(!_realloc_r(&task, block, 0) && !task._errno);
	require(was_block(_memalign_r(&task, 128, 1), 128));
	require(!_malloc_r(&task, huge) && task._errno == ENOMEM);
	require(_mallinfo_r(&task).uordblks == get_used_size(__heap_start));
	require(!_mallopt_r(&task, M_TOP_PAD, 0) && !_malloc_trim_r(&task, 0));
	mstats("# mstats");
}
#endif

int main(void)
{
	tap_run("a constructor allocates, from __heap_start", test_early);
	tap_run("strdup and printf allocate from heap 0", test_library);
	tap_run("malloc, realloc, calloc and free", test_plain_names);
	tap_run("sizes of 0", test_zero_sizes);
	tap_run("the aligned calls", test_aligned);
	tap_run("a request too large sets ENOMEM", test_too_large);
	tap_run("free and realloc take a block of any heap", test_any_heap);
	tap_run("the statistics calls", test_statistics);
	tap_run("the C library's lock is taken", test_lock);
#ifndef __PICOLIBC__
	tap_run("the reentrant names", test_reentrant_names);
#endif
	return tap_done();
}
