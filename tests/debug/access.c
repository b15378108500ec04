// SPDX-License-Identifier: MIT
/* Mistakes for Memcheck and AddressSanitizer to find, each in its own frame. */
#include <stdio.h>
#include <tlsf.h>

#include "heap.h"

/* Fills its block to the next header, so no padding absorbs an overrun. */
#define SIZE 40

static volatile char sink;

static void write_past_end(void)
{
	volatile char *ptr = take(SIZE - 3);

	ptr[SIZE - 3] = 0;
	give((char *)ptr);
}

static void read_past_end(void)
{
	char *ptr = take(SIZE);
	char *next = take(SIZE);

	sink = ptr[SIZE];
	give(ptr);
	give(next);
}

static void read_before_start(void)
{
	char *ptr = take(SIZE);

	sink = ptr[-1];
	give(ptr);
}

static void read_past_shrunk(void)
{
	char *ptr = resize(take(10 * SIZE), SIZE);

	sink = ptr[SIZE];
	give(ptr);
}

static void read_after_free(void)
{
	char *ptr = take(SIZE);

	give(ptr);
	sink = ptr[0];
}

static void read_after_next_malloc(void)
{
	char *ptr = take(SIZE);
	char *next;

	give(ptr);
	next = take(SIZE);
	sink = ptr[0];
	give(next);
}

static void read_after_realloc(void)
{
	char *ptr = take(SIZE);
	char *wall = take(SIZE);
	char *moved = resize(ptr, 100 * SIZE);

	sink = ptr[0];
	give(moved);
	give(wall);
}

static void read_after_carrying_on(void)
{
	static char buffer[8192];
	char *ptr;

	init_memory_pool(sizeof(buffer), buffer);
	destroy_memory_pool(buffer);
	ptr = tlsf_malloc(SIZE);
	tlsf_free(ptr);
	sink = ptr[0];
}

static void read_past_nested(void)
{
	char *inner = take(8192);
	char *ptr;

	tlsf_pool_init(inner, 8192);
	ptr = malloc_ex(SIZE, inner);
	sink = ptr[SIZE];
	give(inner);
}

static void read_past_grown(void)
{
	void *pool = tlsf_pool_create(0, 0, 0);
	char *ptr = malloc_ex(1 << 20, pool);

	sink = ptr[1 << 20];
	destroy_memory_pool(pool);
}

static int peek_past(void *ptr, size_t size, int used, void *context)
{
	(void)context;
	if (used)
		sink = ((char *)ptr)[size];
	return 0;
}

static void read_in_callback(void)
{
	void *pool = tlsf_pool_create(0, 0, 0);

	malloc_ex(SIZE, pool);
	tlsf_pool_walk(pool, peek_past, NULL);
	destroy_memory_pool(pool);
}

static void branch_on_unset(void)
{
	char *ptr = take(SIZE);

	if (ptr[SIZE / 2] == 'e')
		puts("e");
	give(ptr);
}

/* Only the byte that was never set is still unset after the move. */
static void branch_on_moved_unset(void)
{
	char *ptr = take(SIZE);
	char *wall = take(SIZE);

	scribble(ptr, SIZE - 1);
	ptr = resize(ptr, 100 * SIZE);
	if (ptr[SIZE - 2] != 'e')
		puts("not e");
	if (ptr[SIZE - 1] == 'e')
		puts("e");
	give(ptr);
	give(wall);
}

static void free_again(void)
{
	char *ptr = take(SIZE);

	give(ptr);
	give(ptr);
}

static void leak(void)
{
	take(SIZE);
	give(take(1));
}

const struct fault_case cases[] = {
	{ "write_past_end", write_past_end },
	{ "read_past_end", read_past_end },
	{ "read_before_start", read_before_start },
	{ "read_past_shrunk", read_past_shrunk },
	{ "read_after_free", read_after_free },
	{ "read_after_next_malloc", read_after_next_malloc },
	{ "read_after_realloc", read_after_realloc },
	{ "read_after_carrying_on", read_after_carrying_on },
	{ "read_past_nested", read_past_nested },
	{ "read_past_grown", read_past_grown },
	{ "read_in_callback", read_in_callback },
	{ "branch_on_unset", branch_on_unset },
	{ "branch_on_moved_unset", branch_on_moved_unset },
	{ "free_again", free_again },
	{ "leak", leak },
	{ NULL, NULL },
};
