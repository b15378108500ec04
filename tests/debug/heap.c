// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <tlsf.h>

#include "heap.h"

static char buffer[64 << 20];
static char other_buffer[4 << 10];

/* With no pool, blocks come from malloc or from tlsf_malloc. */
static void *pool;
static int use_malloc;

char *take(size_t size)
{
	if (use_malloc)
		return malloc(size);
	return pool ? malloc_ex(size, pool) : tlsf_malloc(size);
}

void give(void *ptr)
{
	if (use_malloc)
		free(ptr);
	else if (pool)
		free_ex(ptr, pool);
	else
		tlsf_free(ptr);
}

char *resize(void *ptr, size_t size)
{
	if (use_malloc)
		return realloc(ptr, size);
	return pool ? realloc_ex(ptr, size, pool) : tlsf_realloc(ptr, size);
}

void scribble(void *start, size_t size)
{
	memset(start, 'e', size);
}

char *take_elsewhere(size_t size)
{
	tlsf_pool_init(other_buffer, sizeof(other_buffer));
	return malloc_ex(size, other_buffer);
}

char *victim(void *ptr)
{
	printf("%p\n", ptr);
	return ptr;
}

static int heap_choose(const char *name)
{
	use_malloc = !strcmp(name, "malloc");
	if (!strcmp(name, "created"))
		pool = tlsf_pool_create(0, 0, TLSF_POOL_CHECKED);
	if (!strcmp(name, "pool") || !strcmp(name, "checked")) {
		pool = buffer;
		tlsf_pool_init(pool, sizeof(buffer));
	}
	if (!strcmp(name, "checked"))
		return tlsf_pool_set_checked(pool);
	return pool || use_malloc || !strcmp(name, "default") ? 0 : -1;
}

int main(int argc, char **argv)
{
	const struct fault_case *chosen = cases;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	setvbuf(stdout, NULL, _IONBF, 0);
	while (argc == 3 && chosen->name && strcmp(chosen->name, argv[2]))
		chosen++;
	if (argc != 3 || !chosen->name || heap_choose(argv[1])) {
		fprintf(stderr, "Usage: %s HEAP CASE\n", argv[0]);
		return 2;
	}
	chosen->run();
	if (!strcmp(argv[1], "checked"))
		destroy_memory_pool(pool);
	return 0;
}
