// SPDX-License-Identifier: MIT
/* One mistake a function. misuse.txt says what must become of each. */
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

#include "heap.h"

#define SMALL 40
#define MEDIUM 3000
#define LARGE 40000
#define HUGE (40 << 20)

/* A block between two that stay in use. */
static char *take_between(size_t size)
{
	char *ptr;

	take(size);
	ptr = take(size);
	take(size);
	return victim(ptr);
}

static void free_twice(size_t size)
{
	char *ptr = take_between(size);

	give(ptr);
	give(ptr);
}

static void double_free_small(void)
{
	free_twice(SMALL);
}

static void double_free_large(void)
{
	free_twice(LARGE);
}

static void double_free_huge(void)
{
	char *ptr = victim(take(HUGE));

	give(ptr);
	give(ptr);
}

static void double_free_merged(void)
{
	char *before = take(LARGE);
	char *ptr = victim(take(LARGE));
	char *after = take(LARGE);

	take(LARGE);
	give(before);
	give(after);
	give(ptr);
	give(ptr);
}

static void *give_there(void *ptr)
{
	give(ptr);
	return NULL;
}

static void double_free_thread(void)
{
	char *ptr = take_between(SMALL);
	pthread_t thread;

	give(ptr);
	pthread_create(&thread, NULL, give_there, ptr);
	pthread_join(thread, NULL);
}

/* More blocks are freed around it than any thread cache holds. */
static void double_free_uncached(void)
{
	enum {
		COUNT = 8000
	};
	static char *blocks[COUNT];

	for (int i = 0; i < COUNT; i++)
		blocks[i] = take(SMALL);
	for (int i = 0; i < COUNT; i += 2)
		give(blocks[i]);
	give(victim(blocks[COUNT / 2]));
}

/* Its page goes back to the system, and becomes a slab of the same size. */
static void double_free_trimmed(void)
{
	enum {
		COUNT = 20000
	};
	static char *blocks[COUNT];
	char *last = NULL;

	for (int i = 0; i < COUNT; i++)
		blocks[i] = take(SMALL);
	for (int i = 0; i < COUNT; i++)
		give(blocks[i]);
	malloc_trim(0);
	for (int i = 0; i < 20; i++)
		last = take(SMALL);
	for (int i = 0; i + 100 < COUNT; i++) {
		if (blocks[i] == last)
			give(victim(blocks[i + 100]));
	}
}

static void realloc_after_free(void)
{
	char *ptr = take_between(SMALL);

	give(ptr);
	resize(ptr, MEDIUM);
}

/* Aligned, and after bytes that could pass for a header. */
static void free_inside(char *memory, size_t size)
{
	scribble(memory, size);
	give(victim(memory + 64));
}

static void interior_small(void)
{
	free_inside(take(200), 200);
}

static void interior_large(void)
{
	free_inside(take(LARGE), LARGE);
}

static void misaligned(void)
{
	give(victim(take(SMALL) + 1));
}

static void stack(void)
{
	_Alignas(64) char local[200];

	take(SMALL);
	free_inside(local, sizeof(local));
}

static void foreign(void)
{
	static _Alignas(64) char global[200];

	take(SMALL);
	free_inside(global, sizeof(global));
}

static void wrong_pool(void)
{
	take(SMALL);
	give(victim(take_elsewhere(SMALL)));
}

static void header(void)
{
	char *ptr = take_between(LARGE);

	scribble(ptr - sizeof(size_t), sizeof(size_t));
	give(ptr);
}

/* The first few blocks of a thread are not cached. */
static void link_small(void)
{
	char *ptr;

	for (int i = 0; i < 100; i++)
		give(take(SMALL));
	ptr = take_between(SMALL);
	give(ptr);
	scribble(ptr, sizeof(void *));
	for (int i = 0; i < 100; i++)
		take(SMALL);
}

static void link_large(void)
{
	char *ptr = take_between(LARGE);

	give(ptr);
	scribble(ptr, 2 * sizeof(void *));
	take(LARGE);
}

static char *overrun_by(size_t size, size_t excess)
{
	char *ptr = take_between(size);

	scribble(ptr, size + excess);
	return ptr;
}

static void overrun_byte(void)
{
	give(overrun_by(SMALL - 3, 1));
}

static void overrun_realloc(void)
{
	resize(overrun_by(SMALL - 3, 1), SMALL);
}

static void overrun_kept(void)
{
	overrun_by(SMALL - 3, 1);
}

/* Many programs close it on their way out. Only the preload keeps a copy. */
static void overrun_no_stderr(void)
{
	overrun_kept();
	close(STDERR_FILENO);
}

static void overrun_huge(void)
{
	char *ptr = victim(take(HUGE));

	scribble(ptr + HUGE, 1);
}

/* It runs into the next block, and that is the one to be freed. */
static void overrun_neighbour(void)
{
	char *first = take(MEDIUM);
	char *second = take(MEDIUM);
	bool rising = first < second;

	take(MEDIUM);
	scribble(victim(rising ? first : second), MEDIUM + 600);
	give(rising ? second : first);
}

static void write_after_free(size_t size, size_t offset)
{
	char *ptr = take_between(size);

	give(ptr);
	scribble(ptr + offset, 1);
}

static void late_write_small(void)
{
	write_after_free(SMALL, SMALL - 1);
	take(SMALL);
}

/* Exits at once if the memory is reused with no report. */
static void late_write_reused(void)
{
	write_after_free(MEDIUM, MEDIUM / 2);
	for (int i = 0; i < 30000; i++)
		give(take(MEDIUM));
	_exit(0);
}

static void late_write_exit(void)
{
	write_after_free(MEDIUM, MEDIUM / 2);
}

const struct fault_case cases[] = {
	{ "double-free-small", double_free_small },
	{ "double-free-large", double_free_large },
	{ "double-free-huge", double_free_huge },
	{ "double-free-merged", double_free_merged },
	{ "double-free-thread", double_free_thread },
	{ "double-free-uncached", double_free_uncached },
	{ "double-free-trimmed", double_free_trimmed },
	{ "realloc-after-free", realloc_after_free },
	{ "interior-small", interior_small },
	{ "interior-large", interior_large },
	{ "misaligned", misaligned },
	{ "stack", stack },
	{ "foreign", foreign },
	{ "wrong-pool", wrong_pool },
	{ "header", header },
	{ "link-small", link_small },
	{ "link-large", link_large },
	{ "overrun-byte", overrun_byte },
	{ "overrun-realloc", overrun_realloc },
	{ "overrun-kept", overrun_kept },
	{ "overrun-no-stderr", overrun_no_stderr },
	{ "overrun-huge", overrun_huge },
	{ "overrun-neighbour", overrun_neighbour },
	{ "late-write-small", late_write_small },
	{ "late-write-reused", late_write_reused },
	{ "late-write-exit", late_write_exit },
	{ NULL, NULL },
};
