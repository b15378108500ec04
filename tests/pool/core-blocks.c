// SPDX-License-Identifier: MIT
/*
 * Every way to split, merge and resize, with the whole block map before and
 * after. A character is UNIT bytes: a letter names a used block and '.' is
 * free. ':' is the free block that was merged last, which is in no list.
 */
#include "arena.h"

#define UNIT ((size_t)64)
#define MAP_ALIGN (8 * UNIT)
#define MAP_MAX 16

struct scene {
	const char *name;
	const char *before;
	void (*act)(const struct scene *scene);
	size_t units;
	size_t align; /* In units. */
	const char *after;
};

static void *pool;
static unsigned char *origin; /* Of the map, a multiple of MAP_ALIGN. */
static size_t length;
static struct {
	void *ptr;
	size_t size;
} blocks[26];

static size_t request(size_t units)
{
	return units * UNIT - HEADER;
}

static void name_block(char letter, void *ptr, size_t size)
{
	blocks[letter - 'A'].ptr = ptr;
	blocks[letter - 'A'].size = size;
	stamp(ptr, size, (uint8_t)letter);
}

/* Leaves one free block of @length units, at @origin. */
static void make_stage(void)
{
	unsigned char *first;

	pool = fresh_pool(4096);
	first = malloc_ex(1, pool);
	origin = first + UNIT + -(uintptr_t)(first + UNIT) % MAP_ALIGN;
	require(realloc_ex(first, origin - first - HEADER, pool) == first);
	require(malloc_ex(request(length), pool) == origin);
	exhaust(pool);
	free_ex(origin, pool);
}

static size_t run_length(const char *map)
{
	return strspn(map, (char[]){ *map, 0 });
}

static void draw(const char *map)
{
	length = strlen(map);
	make_stage();
	memset(blocks, 0, sizeof(blocks));
	for (size_t at = 0; at < length; at += run_length(map + at)) {
		size_t size = request(run_length(map + at));

		require(malloc_ex(size, pool) == origin + at * UNIT);
		if (map[at] >= 'A')
			name_block(map[at], origin + at * UNIT, size);
	}
	for (size_t at = 0; at < length; at += run_length(map + at)) {
		if (map[at] == ':')
			require(realloc_ex(origin + at * UNIT, 1, pool));
		if (map[at] < 'A')
			free_ex(origin + at * UNIT, pool);
	}
}

static char letter_of(const void *ptr)
{
	for (size_t i = 0; i < COUNT(blocks); i++) {
		if (blocks[i].ptr == ptr)
			return is_stamped(ptr, blocks[i].size, 'A' + i) ?
				       'A' + i :
				       '!';
	}
	return '?';
}

static int paint(void *ptr, size_t size, int used, void *map)
{
	if (!is_within(ptr, origin, length * UNIT))
		return 0;
	memset(strchr(map, 0), used ? letter_of(ptr) : '.',
	       (size + HEADER) / UNIT);
	return (size + HEADER) % UNIT != 0;
}

/* The block that a scene acts on is always X. */

static void do_malloc(const struct scene *scene)
{
	size_t size = request(scene->units);
	void *ptr = scene->align ?
			    memalign_ex(scene->align * UNIT, size, pool) :
			    malloc_ex(size, pool);

	if (ptr)
		name_block('X', ptr, size);
}

static void do_free(const struct scene *scene)
{
	(void)scene;
	free_ex(blocks['X' - 'A'].ptr, pool);
}

static void do_realloc(const struct scene *scene)
{
	size_t size = request(scene->units);
	size_t old_size = blocks['X' - 'A'].size;
	void *ptr = blocks['X' - 'A'].ptr;

	ptr = scene->align ?
		      realloc_aligned_ex(ptr, scene->align * UNIT, size, pool) :
		      realloc_ex(ptr, size, pool);
	if (!ptr)
		return;
	require(is_stamped(ptr, size < old_size ? size : old_size, 'X'));
	name_block('X', ptr, size);
}

/* clang-format off */
static const struct scene scenes[] = {
	{ "malloc splits a listed block", "A....B", do_malloc, 1, 0, "AX...B" },
	{ "malloc splits the rest", "A::::B", do_malloc, 1, 0, "AX...B" },
	{ "malloc takes a listed block whole", "A..B", do_malloc, 2, 0, "AXXB" },
	{ "malloc takes the rest whole", "A::B", do_malloc, 2, 0, "AXXB" },
	{ "malloc takes the closest fit",
	  "....A.B..C", do_malloc, 2, 0, "....A.BXXC" },
	{ "malloc prefers a closer listed block to the rest",
	  "::::A...", do_malloc, 2, 0, "....AXX." },
	{ "malloc prefers a closer rest to a listed block",
	  "....A:::", do_malloc, 2, 0, "....AXX." },
	{ "malloc passes over a rest that is too small",
	  ":A...", do_malloc, 2, 0, ".AXX." },
	{ "malloc fails when no one block fits",
	  "..A::B..", do_malloc, 3, 0, "..A..B.." },

	{ "free between used blocks", "AXXB", do_free, 0, 0, "A..B" },
	{ "free merges down", "A.XXB", do_free, 0, 0, "A...B" },
	{ "free merges up", "AXX.B", do_free, 0, 0, "A...B" },
	{ "free merges both ways", "A.XX.B", do_free, 0, 0, "A....B" },
	{ "free merges down into the rest", "A:XXB", do_free, 0, 0, "A...B" },
	{ "free merges up into the rest", "AXX:B", do_free, 0, 0, "A...B" },
	{ "free joins the rest to a block above",
	  "A:XX.B", do_free, 0, 0, "A....B" },
	{ "free joins the rest to a block below",
	  "A.XX:B", do_free, 0, 0, "A....B" },
	{ "free merges away from the rest",
	  ":A.X.B", do_free, 0, 0, ".A...B" },
	{ "free unlinks from the middle of a list",
	  ".A.XB.C", do_free, 0, 0, ".A..B.C" },

	{ "realloc to the same size", ".XX.", do_realloc, 2, 0, ".XX." },
	{ "realloc shrinks", "AXXXB", do_realloc, 1, 0, "AX..B" },
	{ "realloc shrinks and merges", ".XXX.B", do_realloc, 1, 0, ".X...B" },
	{ "realloc grows into part of the next block",
	  "...X...B", do_realloc, 2, 0, "...XX..B" },
	{ "realloc grows into all of the next block",
	  "AX..B", do_realloc, 3, 0, "AXXXB" },
	{ "realloc grows into the rest", "AX:::B", do_realloc, 2, 0, "AXX..B" },
	{ "realloc moves down, overlapping itself",
	  "A..XXXB....", do_realloc, 4, 0, "AXXXX.B...." },
	{ "realloc moves down, filling the gap",
	  "A:XXXB", do_realloc, 4, 0, "AXXXXB" },
	{ "realloc moves down, clear of itself",
	  "A....XB..", do_realloc, 2, 0, "AXX...B.." },
	{ "realloc takes all of both neighbours",
	  "A.XX.B", do_realloc, 4, 0, "AXXXXB" },
	{ "realloc takes part of both neighbours",
	  "A..X..B", do_realloc, 4, 0, "AXXXX.B" },
	{ "realloc moves away", "A.X.B.....", do_realloc, 4, 0, "A...BXXXX." },
	{ "realloc fails and keeps the block",
	  "A.X.B...", do_realloc, 4, 0, "A.X.B..." },

	{ "memalign needs no padding", "......", do_malloc, 2, 4, "XX...." },
	{ "memalign gives back the padding on both sides",
	  "A.......", do_malloc, 2, 4, "A...XX.." },
	{ "memalign fits exactly after its padding",
	  "A:::::B", do_malloc, 2, 4, "A...XXB" },
	{ "memalign takes an aligned hole whole",
	  "AAAA..B", do_malloc, 2, 4, "AAAAXXB" },
	{ "memalign passes over a misaligned hole",
	  "A..B.........", do_malloc, 2, 4, "A..BXX......." },
	{ "memalign fails when nothing aligned fits",
	  "A....B", do_malloc, 2, 4, "A....B" },

	{ "aligned realloc grows in place",
	  "AAAAX..", do_realloc, 2, 4, "AAAAXX." },
	{ "aligned realloc moves down to an aligned block",
	  "....XXB", do_realloc, 5, 4, "XXXXX.B" },
	{ "aligned realloc does not move down to a misaligned one",
	  "AAA.XBBB...", do_realloc, 2, 4, "AAA..BBBXX." },
	{ "aligned realloc aligns a block as it shrinks",
	  "AXXB..", do_realloc, 1, 4, "A..BX." },
	{ "aligned realloc fails and keeps the block",
	  "AX.B", do_realloc, 1, 4, "AX.B" },
};
/* clang-format on */

static const struct scene *current;

static void test_scene(void)
{
	char map[MAP_MAX + 1] = "";

	draw(current->before);
	require(is_intact(pool));
	current->act(current);
	require(is_intact(pool));
	require(!tlsf_pool_walk(pool, paint, map));
	if (strcmp(map, current->after))
		printf("# got %s, not %s\n", map, current->after);
	require(!strcmp(map, current->after));
}

int main(void)
{
	for (current = scenes; current < scenes + COUNT(scenes); current++)
		tap_run(current->name, test_scene);
	return tap_done();
}
