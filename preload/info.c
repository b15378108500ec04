// SPDX-License-Identifier: MIT
/* mallinfo() and its kin. As in glibc, other threads' caches count as used. */
#include "exports.h"

#include <errno.h>
#include <stdio.h>

#include "budget.h"
#include "cache.h"
#include "huge.h"
#include "slab.h"
#include "start.h"
#include "system.h"

struct heap_info {
	size_t size;
	size_t used;
};

/* A busy heap is read as it is, and its slabs count as full. */
static RACES_ON_PURPOSE struct heap_info heap_info(struct heap *heap)
{
	size_t unused = 0;
	struct heap_info info;
	bool locked = heap_try_lock(heap);

	if (locked) {
		heap_drain(heap, SIZE_MAX);
		unused = slab_unused_bytes(heap);
	}
	info.size = peek(heap->pool.capacity);
	info.used = peek(heap->pool.used) - unused;
	if (locked)
		heap_unlock(heap);
	return info;
}

static struct mallinfo2 total_info(void)
{
	struct mallinfo2 info = { 0 };

	start_if_needed();
	cache_flush();
	for (size_t id = 0; id < heap_count(); id++)
		info.uordblks += heap_info(heap_by_id(id)).used;
	info.hblks = peek(huge_usage.blocks);
	info.hblkhd = peek(huge_usage.bytes);
	info.arena =
		max_size(excess(system_mapped(), info.hblkhd), info.uordblks);
	info.fordblks = info.arena - info.uordblks;
	info.keepcost = peek(usage.warm);
	return info;
}

EXPORT struct mallinfo2 mallinfo2(void)
{
	return total_info();
}

static int saturated(size_t value)
{
	return (int)min_size(value, INT_MAX);
}

EXPORT struct mallinfo mallinfo(void)
{
	struct mallinfo2 info = total_info();

	return (struct mallinfo){
		.arena = saturated(info.arena),
		.hblks = saturated(info.hblks),
		.hblkhd = saturated(info.hblkhd),
		.uordblks = saturated(info.uordblks),
		.fordblks = saturated(info.fordblks),
		.keepcost = saturated(info.keepcost),
	};
}

/* Both reports keep glibc's wording, which scripts look for. */

EXPORT void malloc_stats(void)
{
	struct mallinfo2 total = total_info();

	for (size_t id = 0; id < heap_count(); id++) {
		struct heap_info info = heap_info(heap_by_id(id));

		fprintf(stderr,
			"Arena %zu:\n"
			"system bytes     = %10zu\n"
			"in use bytes     = %10zu\n",
			id, info.size, info.used);
	}
	fprintf(stderr,
		"Total (incl. mmap):\n"
		"system bytes     = %10zu\n"
		"in use bytes     = %10zu\n"
		"mmap regions     = %10zu\n"
		"mmap bytes       = %10zu\n",
		total.arena + total.hblkhd, total.uordblks + total.hblkhd,
		total.hblks, total.hblkhd);
}

static void print_xml_sizes(FILE *stream, size_t size, size_t used)
{
	fprintf(stream,
		"<total type=\"rest\" size=\"%zu\"/>\n"
		"<system type=\"current\" size=\"%zu\"/>\n",
		excess(size, used), size);
}

EXPORT int malloc_info(int options, FILE *fp)
{
	struct mallinfo2 total;

	if (options) {
		errno = EINVAL;
		return -1;
	}
	total = total_info();
	fputs("<malloc version=\"1\">\n", fp);
	for (size_t id = 0; id < heap_count(); id++) {
		struct heap_info info = heap_info(heap_by_id(id));

		fprintf(fp, "<heap nr=\"%zu\">\n", id);
		print_xml_sizes(fp, info.size, info.used);
		fputs("</heap>\n", fp);
	}
	fprintf(fp, "<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n",
		total.hblks, total.hblkhd);
	print_xml_sizes(fp, total.arena, total.uordblks);
	fputs("</malloc>\n", fp);
	return 0;
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
LIBC_ALIAS(mallinfo);
