// SPDX-License-Identifier: MIT
/* mallinfo() and its kin. As in glibc, other threads' caches count as used. */
#include "exports.h"

#include <errno.h>
#include <stdio.h>

#include "blocks/sweep.h"
#include "os/breach.h"
#include "os/caller.h"
#include "os/system.h"
#include "pages/resident.h"
#include "roster.h"
#include "start.h"
#include "thread/outbox.h"

static struct mallinfo2 total_info(void)
{
	struct mallinfo2 info = { 0 };
	size_t own;

	start_if_needed();
	outboxes_collect_all();
	thread_flush();
	area_collect();
	breach_take();
	info.hblks = peek(mapping_usage.blocks);
	info.hblkhd = peek(page_usage.mappings);
	own = peek(own_mapped_bytes);
	info.uordblks = excess(peek(page_usage.held) + own,
			       sweep_free_bytes() + roster_free_bytes());
	info.arena =
		max_size(excess(peek(system_usage.mapped) + own, info.hblkhd),
			 info.uordblks);
	info.fordblks = info.arena - info.uordblks;
	info.keepcost = peek(page_usage.retained);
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

/*
 * Both reports keep glibc's wording, which scripts look for. Neither is a
 * cancellation point, though printing is.
 */

EXPORT void malloc_stats(void)
{
	struct mallinfo2 info = total_info();
	struct caller caller = caller_save();

	fprintf(stderr,
		"Arena 0:\n"
		"system bytes     = %10zu\n"
		"in use bytes     = %10zu\n"
		"Total (incl. mmap):\n"
		"system bytes     = %10zu\n"
		"in use bytes     = %10zu\n"
		"max mmap regions = %10zu\n"
		"max mmap bytes   = %10zu\n",
		info.arena, info.uordblks, info.arena + info.hblkhd,
		info.uordblks + info.hblkhd, peek(mapping_usage.peak_blocks),
		peek(mapping_usage.peak_bytes));
	caller_restore(caller);
}

static void print_xml_sizes(FILE *stream, const struct mallinfo2 *info)
{
	fprintf(stream,
		"<total type=\"rest\" size=\"%zu\"/>\n"
		"<system type=\"current\" size=\"%zu\"/>\n",
		info->fordblks, info->arena);
}

EXPORT int malloc_info(int options, FILE *fp)
{
	struct mallinfo2 info;
	struct caller caller;

	if (options) {
		errno = EINVAL;
		return -1;
	}
	info = total_info();
	caller = caller_save();
	fputs("<malloc version=\"1\">\n<heap nr=\"0\">\n", fp);
	print_xml_sizes(fp, &info);
	fprintf(fp,
		"</heap>\n<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n",
		info.hblks, info.hblkhd);
	print_xml_sizes(fp, &info);
	fputs("</malloc>\n", fp);
	caller_restore(caller);
	return 0;
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
LIBC_ALIAS(mallinfo);
