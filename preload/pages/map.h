/* SPDX-License-Identifier: MIT */
/*
 * The address map: what is at an address, answered without touching it.
 *
 *   region  256 GiB of addresses; nearly every program has only the first
 *   leaf    the records of 64 MiB of a region, mapped on demand and for good
 *   row     64 pages, which share one word of each bitmap
 *   page    16 KiB
 *
 * A region reserves nothing. The first starts at the origin, a random address
 * far from where the kernel maps, so that the pages can grow upwards in place.
 */
#ifndef PRELOAD_MAP_H
#define PRELOAD_MAP_H

#include "../os/shared.h"

#define PAGE_BYTES (16 * KIB)
#define ROW_PAGES ((size_t)64)
#define ROW_BYTES (ROW_PAGES * PAGE_BYTES)
#define LEAF_ROWS ((size_t)64)
#define LEAF_PAGES (LEAF_ROWS * ROW_PAGES)
#define LEAF_BYTES (LEAF_PAGES * PAGE_BYTES)
#define REGION_LEAVES ((size_t)(WORD_BITS == 64 ? 4096 : 64))
#define REGION_PAGES (REGION_LEAVES * LEAF_PAGES)

/* On 32 bits, one region wraps round the whole address space. */
#define REGION_LAST_BYTE (REGION_PAGES * PAGE_BYTES - 1)

/* Enough for the 48 bits of address that a kernel gives without being asked. */
#define REGIONS_MOST ((size_t)(WORD_BITS == 64 ? 1024 : 1))

/* How many sets of pages the layer above may keep (sets.h). */
#define SETS 112

struct row {
	_Alignas(CACHE_LINE) shared_t free; /* See bitmap.h. */
	shared_t open;			    /* See space.h. */
	shared_t mapped;
	shared_t dirty;	 /* Freed since it was last mapped or purged. */
	shared_t pinned; /* Part of the reserve. */
};

/*
 * The record of the slab, area or large block that starts in a page. The first
 * four are apart, as a thread may read one after the page has changed hands.
 */
struct page {
	shared_t slab_state;
	shared_t area_lock;
	struct block *area_queue;
	union {
		const void *user;  /* The thread that last allocated here. */
		void *next_posted; /* The link of a large block in an outbox. */
	};
	struct {
		uint64_t size : 52;  /* Of a large block. */
		uint64_t patchy : 1; /* A slab's bound has fallen. */
		uint64_t posted : 1; /* It is in an outbox, and so is freed. */
		uint64_t offset : 8; /* Of a mapping within the page, in KiB. */
		uint64_t grown : 1;  /* It was given room to grow into. */
		uint64_t advised : 1; /* It has asked for huge pages. */
	};
};

/* What free() reads of a page. The layer above gives the members meaning. */
struct label {
	union {
		uint32_t reciprocal; /* Of a slab. */
		uint32_t pages_back; /* To the start of a thread's own pool. */
	};
	uint16_t bound;
	uint8_t kind; /* Of use: 0 if none. */
};

/* One bit for each object of a slab, at 16 bytes or more each. */
#define OBJECT_WORDS (PAGE_BYTES / 16 / 64)

struct leaf {
	struct label labels[LEAF_PAGES];
	struct row rows[LEAF_ROWS];
	shared_t summaries[LEAF_ROWS + LEAF_ROWS / 8];
	shared_t set_rows[SETS];
	shared_t set_pages[LEAF_ROWS][SETS];
	struct page pages[LEAF_PAGES];
	shared_t objects[LEAF_PAGES][OBJECT_WORDS];
};

#define REGION_GROUPS (REGION_LEAVES / 64)

/* The groups run backwards, so that a small heap touches only the middle. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a line apart. */
struct region {
	shared_t set_leaves[REGION_GROUPS][SETS];
	shared_t set_groups[SETS];
	_Alignas(CACHE_LINE) uintptr_t start;
	struct region *next;
	bool is_not_alone; /* In the first: another has had open pages. */
	shared_t extent;   /* Leaves, up to the last that has had open pages. */
	struct leaf *leaves[REGION_LEAVES];
	shared_t summaries[REGION_LEAVES + REGION_LEAVES / 7];
};

extern HIDDEN struct region first_region;

/* The others by their distance from the first, to be found without a walk. */
extern HIDDEN struct region *other_regions[REGIONS_MOST];

static inline struct region *region_next(const struct region *region)
{
	return __atomic_load_n(&region->next, __ATOMIC_ACQUIRE);
}

static inline bool region_holds(const struct region *region, uintptr_t address)
{
	return address - region->start <= REGION_LAST_BYTE;
}

/* The number of the page at @address, which @region holds. */
static inline size_t region_page(const struct region *region, uintptr_t address)
{
	return (address - region->start) / PAGE_BYTES;
}

static inline uintptr_t region_address(const struct region *region, size_t page)
{
	return region->start + page * PAGE_BYTES;
}

static inline struct leaf *region_leaf(const struct region *region, size_t page)
{
	return __atomic_load_n(&region->leaves[page / LEAF_PAGES],
			       __ATOMIC_ACQUIRE);
}

static inline struct region **region_slot(uintptr_t address)
{
	return &other_regions[region_page(&first_region, address) /
			      REGION_PAGES % REGIONS_MOST];
}

/* NULL if there is none. */
static inline struct region *map_region(uintptr_t address)
{
	struct region *region;

	if (likely(region_holds(&first_region, address)))
		return &first_region;
	region = __atomic_load_n(region_slot(address), __ATOMIC_ACQUIRE);
	return region && region_holds(region, address) ? region : NULL;
}

/* NULL if there is none. */
static inline struct leaf *map_leaf(uintptr_t address)
{
	const struct region *region = map_region(address);

	return region ? region_leaf(region, region_page(region, address)) :
			NULL;
}

/* The number of the page at @address within its leaf. */
static inline size_t leaf_page(uintptr_t address)
{
	return region_page(&first_region, address) % LEAF_PAGES;
}

static inline size_t map_kind(uintptr_t address)
{
	const struct leaf *leaf = map_leaf(address);

	return leaf ? __atomic_load_n(&leaf->labels[leaf_page(address)].kind,
				      __ATOMIC_ACQUIRE) :
		      0;
}

/* The rest are for addresses known to have a leaf. */

static inline struct leaf *map_known_leaf(uintptr_t address)
{
	struct leaf *leaf = map_leaf(address);

	if (!leaf)
		__builtin_unreachable();
	return leaf;
}

static inline struct label *map_label(uintptr_t address)
{
	return &map_known_leaf(address)->labels[leaf_page(address)];
}

static inline void map_set_kind(uintptr_t address, size_t kind)
{
	__atomic_store_n(&map_label(address)->kind, (uint8_t)kind,
			 __ATOMIC_RELEASE);
}

static inline struct page *map_page(uintptr_t address)
{
	return &map_known_leaf(address)->pages[leaf_page(address)];
}

static inline struct row *map_row(uintptr_t address)
{
	return &map_known_leaf(address)->rows[leaf_page(address) / ROW_PAGES];
}

/* Chooses the origin. If @repeatable, alignments up to a leaf fall alike. */
void map_start(uint64_t random, bool repeatable);

/* Makes sure that all of @range has leaves. */
bool map_cover(struct range range);

/* For mremap(), which cannot be undone: records in hand before the need. */
struct map_spares {
	struct region *region;
	struct leaf *leaf;
};

bool map_take_spares(struct map_spares *spares);
void map_cover_with(uintptr_t address, struct map_spares *spares);

/* Calls @visit for the records that describe @range. */
void map_visit_records(struct range range, void (*visit)(struct range records));

/* Drops the records of a claimed @range, as far as they fill system pages. */
void map_purge_records(struct range range);

/* Calls @visit for every page that has a kind. Takes time with the heap. */
void map_visit_kinds(void (*visit)(uintptr_t page, size_t kind, void *context),
		     void *context);

#endif
