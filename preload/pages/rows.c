// SPDX-License-Identifier: MIT
/* Finds stretches of pages by reading row after row. */
#include "rows.h"

size_t stretch_before(uintptr_t end, size_t most, page_test *test)
{
	size_t size = 0, more;

	do {
		uintptr_t last = end - size - PAGE_BYTES;

		more = high_ones(row_test(last, test)
				 << (ROW_PAGES - 1 - row_position(last)));
		size += more * PAGE_BYTES;
	} while (more && size < most && !((end - size) % ROW_BYTES));
	return min_size(size, most);
}

static struct range region_stretch(const struct region *region, size_t page,
				   size_t most, page_test *test)
{
	size_t end = (size_t)shared_load(&region->extent) * LEAF_PAGES;

	while (page < end) {
		uintptr_t at = region_address(region, page);
		uint64_t pages = row_test(at, test) >> row_position(at);
		size_t size;

		if (!pages) {
			page = round_up(page + 1, ROW_PAGES);
			continue;
		}
		page += first_one(pages);
		at = region_address(region, page);
		most = min_size(most / PAGE_BYTES, end - page) * PAGE_BYTES;
		size = stretch_after(at, most, test);
		if (size)
			return range_at(at, size);
		page++;
	}
	return range_at(0, 0);
}

struct range stretch_next(uintptr_t from, size_t most, page_test *test)
{
	const struct region *region = from ? map_region(from) : &first_region;
	size_t page = from && region ? region_page(region, from) : 0;
	struct range found = { 0, 0 };

	for (; region && !found.end; region = region_next(region), page = 0)
		found = region_stretch(region, page, most, test);
	return found;
}

bool stretch_visit(page_test *test,
		   bool (*visit)(struct range stretch, void *context),
		   void *context)
{
	const struct region *region = &first_region;
	bool any = false;

	for (; region; region = region_next(region)) {
		struct range found = region_stretch(region, 0, SIZE_MAX, test);

		while (found.end) {
			any |= visit(found, context);
			found = region_stretch(
				region, region_page(region, found.end - 1) + 1,
				SIZE_MAX, test);
		}
	}
	return any;
}
