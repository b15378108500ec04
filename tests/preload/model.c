// SPDX-License-Identifier: MIT
/* Every entry point at random, against a list of the blocks that are live. */
#include <dlfcn.h>
#include <stddef.h>

#include "../support/random.h"
#include "blocks.h"
#include "kernel.h"
#include "process.h"
#include "validator.h"

#define SEED 2718
#define STEPS 40000
#define VALIDATE_EVERY 20

struct record {
	char *block;
	size_t size;
	size_t usable;
	size_t alignment; /* 0 if none was asked for */
	unsigned char colour;
};

/* glibc's headers leave some of these out, so all are looked up by name. */
struct entry_points {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	void *(*memalign)(size_t alignment, size_t size);
	void *(*valloc)(size_t size);
	void *(*pvalloc)(size_t size);
	void (*free)(void *block);
};

static struct entry_points spellings[2];
static void (*old_free)(void *block);
static void (*sized_free)(void *block, size_t size);
static void (*aligned_free)(void *block, size_t alignment, size_t size);

static struct record records[300];
static uint64_t seed = SEED;
static bool may_fail;

static void *look_up(const char *prefix, const char *name)
{
	char symbol[64];
	void *address;

	stpcpy(stpcpy(symbol, prefix), name);
	address = dlsym(RTLD_DEFAULT, symbol);
	expect(address);
	return address;
}

static struct entry_points look_up_all(const char *prefix)
{
	return (struct entry_points){
		look_up(prefix, "malloc"),  look_up(prefix, "calloc"),
		look_up(prefix, "realloc"), look_up(prefix, "memalign"),
		look_up(prefix, "valloc"),  look_up(prefix, "pvalloc"),
		look_up(prefix, "free"),
	};
}

static const struct entry_points *pick_spelling(void)
{
	return &spellings[random_below(&seed, ARRAY_SIZE(spellings))];
}

static size_t pick_size(void)
{
	if (!random_below(&seed, 200))
		return random_size(&seed, 18, 26);
	return random_size(&seed, 0, 18) - random_below(&seed, 2);
}

static void record_check(const struct record *record)
{
	expect(malloc_usable_size(record->block) == record->usable);
	expect(is_painted(record->block, record->usable, SIZE_MAX,
			  record->colour));
}

static void record_set(struct record *record, char *block, size_t size,
		       size_t alignment)
{
	if (!block) {
		expect(may_fail && errno == ENOMEM);
		return;
	}
	*record = (struct record){ block, size, malloc_usable_size(block),
				   alignment, 1 + random_below(&seed, 255) };
	expect(is_aligned(block, _Alignof(max_align_t)));
	expect(is_aligned(block, alignment ?: 1));
	expect_le(size, record->usable);
	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		expect(&records[i] == record || !records[i].block ||
		       records[i].block >= block + record->usable ||
		       records[i].block + records[i].usable <= block);
	paint(block, record->usable, record->colour);
}

static void create_aligned(struct record *record, size_t size)
{
	size_t alignment = sizeof(void *) << random_below(&seed, 18);
	void *block = NULL;

	switch (random_below(&seed, 5)) {
	case 0:
		block = pick_spelling()->memalign(alignment, size);
		break;
	case 1:
		block = aligned_alloc(alignment, size);
		break;
	case 2:
		errno = posix_memalign(&block, alignment, size);
		break;
	case 3:
		alignment = page_size();
		block = pick_spelling()->valloc(size);
		break;
	default:
		alignment = page_size();
		block = pick_spelling()->pvalloc(size);
	}
	record_set(record, block, size, alignment);
}

static void create(struct record *record, size_t size)
{
	void *block;

	switch (random_below(&seed, 5)) {
	case 0:
		create_aligned(record, size);
		return;
	case 1:
		block = pick_spelling()->calloc(size, 1);
		expect(!block || is_zero(block, size));
		break;
	case 2:
		block = pick_spelling()->realloc(NULL, size);
		break;
	default:
		block = pick_spelling()->malloc(size);
	}
	record_set(record, block, size, 0);
}

static void resize(struct record *record, size_t size)
{
	char *block = pick_spelling()->realloc(record->block, size);

	if (size >= record->usable - record->usable / 4 &&
	    size <= record->usable)
		expect(block == record->block);
	if (block)
		expect(is_painted(block, record->usable, size, record->colour));
	record_set(record, block, size, 0);
}

static void destroy(struct record *record)
{
	switch (random_below(&seed, 5)) {
	case 0:
		old_free(record->block);
		break;
	case 1:
		expect(!pick_spelling()->realloc(record->block, 0));
		break;
	case 2:
		if (record->alignment)
			aligned_free(record->block, record->alignment,
				     record->size);
		else
			sized_free(record->block, record->size);
		break;
	default:
		pick_spelling()->free(record->block);
	}
	record->block = NULL;
}

static void change(struct record *record)
{
	if (!record->block) {
		create(record, pick_size());
		return;
	}
	record_check(record);
	switch (random_below(&seed, 4)) {
	case 0:
		resize(record, 1 + pick_size());
		break;
	case 1:
		resize(record, 1 + random_below(&seed, 2 * record->usable));
		break;
	default:
		destroy(record);
	}
}

/* @disturb, if there is one, is called between steps. */
static void run_model(void (*disturb)(void))
{
	spellings[0] = look_up_all("");
	spellings[1] = look_up_all("__libc_");
	old_free = look_up("", "cfree");
	sized_free = look_up("", "free_sized");
	aligned_free = look_up("", "free_aligned_sized");
	may_fail = getenv("TLSF_LIMIT");
	if (case_argument)
		seed = strtoull(case_argument, NULL, 0);
	say("seed %llu\n", (unsigned long long)seed);

	for (int i = 0; i < STEPS; i++) {
		change(&records[random_below(&seed, ARRAY_SIZE(records))]);
		if (!random_below(&seed, 2000))
			malloc_trim(0);
		if (disturb)
			disturb();
		if (i % VALIDATE_EVERY == 0)
			expect_valid();
	}
	for (size_t i = 0; i < ARRAY_SIZE(records); i++) {
		if (!records[i].block)
			continue;
		record_check(&records[i]);
		destroy(&records[i]);
	}
	expect_valid();
	expect_le(bytes_in_use(), 5 * MIB);
}

CASE(random_calls_match_a_model,
     .settings = { "", PLAIN, FIXED(16M), "TLSF_LIMIT=48M" })
{
	run_model(NULL);
}

static struct {
	char *pages[200];
	size_t count;
} foreign;

/* Asks for a page near a block, where the heap may have been about to grow. */
static void map_beside_a_block(void)
{
	char *near = records[random_below(&seed, ARRAY_SIZE(records))].block;
	char *page;

	if (!near || foreign.count == ARRAY_SIZE(foreign.pages) ||
	    random_below(&seed, 100))
		return;
	near += random_size(&seed, 4, 10) * 64 * KIB - (uintptr_t)near % MIB;
	page = mmap(near, page_size(), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	/* With pages larger than its host's, qemu-user may refuse a hint. */
	if (page == MAP_FAILED)
		return;
	paint(page, page_size(), 7);
	foreign.pages[foreign.count++] = page;
}

CASE(a_crowded_address_space_is_shared_with_the_program,
     .settings = { "", "TLSF_LIMIT=48M" })
{
	run_model(map_beside_a_block);
	expect_le(100, foreign.count);
	for (size_t i = 0; i < foreign.count; i++)
		expect(is_painted(foreign.pages[i], page_size(), SIZE_MAX, 7));
}

static void ignore_hints(void)
{
	ignores_hints = true;
}

CASE(random_calls_match_a_model_wherever_the_kernel_maps, .early = ignore_hints,
     .settings = { "", RESERVE(256M) })
{
	run_model(NULL);
}

CASE(the_validator_notices_damage)
{
	struct batch objects = batch_take(1000, 48);
	void *object = take(48), *block = take(50 * KIB);
	unsigned int kind = 0;

	if (!tlsf_preload_damage)
		skip(NOT_VALIDATED);
	for (; tlsf_preload_damage(kind, object, block); kind++) {
		say("damage %u\n", kind);
		expect(tlsf_preload_validate());
		tlsf_preload_damage(kind, object, block);
		expect_valid();
	}
	expect_le(5, kind);
	batch_shrink(&objects, 0);
}
