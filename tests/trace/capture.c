// SPDX-License-Identifier: MIT
/* The reader of captures keeps every whole line, and counts the others. */
#include "../../bench/trace/capture.h"

#include <string.h>

#include "../../bench/trace/pools.h"
#include "../support/random.h"
#include "../support/tap.h"

#define LINES 200
#define POOL 0x20000000

static char text[LINES * LINE_BYTES_MAX];
static size_t starts[LINES + 1];

/* Line 2n allocates, and line 2n + 1 frees that block. */
static void make_capture(unsigned int version)
{
	for (size_t i = 0; i < LINES; i++) {
		struct trace_record record = {
			{ POOL, POOL + 8, POOL + 8, 1 + i },
			i % 2 ? RECORD_FREE : RECORD_MALLOC
		};
		unsigned char bytes[LINE_BYTES_MAX] = {
			version << LINE_VERSION_SHIFT | 3
		};
		unsigned char *end =
			record_encode(number_encode(bytes + 1, i), &record);

		starts[i + 1] = starts[i] + line_encode(text + starts[i], bytes,
							end - bytes);
	}
}

static void release(struct trace *trace)
{
	trace_release(trace);
	free((void *)trace->data);
}

/* Each line is left alone, or loses a byte, or has one changed. */
static void test_damage_is_counted(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		uint64_t late = 0, lost = 0, pending = 0, unfreed = 0;
		bool started = false, is_live = false;
		struct trace trace;
		struct pools pools;

		make_capture(TRACE_VERSION);
		for (size_t i = 0; i < LINES; i++) {
			size_t at = starts[i] + 2 +
				    random_below(&seed,
						 starts[i + 1] - starts[i] - 5);

			if (!random_below(&seed, 4)) {
				if (i % 3)
					text[at] = text[at] == 'A' ? 'B' : 'A';
				else
					memmove(text + at, text + at + 1,
						starts[i + 1] - at - 1);
				pending++;
				continue;
			}
			*(started ? &lost : &late) += pending;
			pending = 0;
			started = true;
			unfreed += is_live && i % 2 == 0;
			is_live = i % 2 == 0;
		}
		require(!capture_parse(&trace, text, starts[LINES]));
		require(trace.target.bits == 32 && trace.target.align == 8);
		require(trace.gaps.late_records == late);
		require(trace.gaps.lost_records == lost);
		require(trace.gaps.cut_short == (pending > 0));
		require(!trace_pools(&trace, trace.processes, &pools));
		require(pools.pool->unseen_frees == unfreed);
		require(pools.pool->script.slots == 1);
		require(pools.pool->ledger.blocks == is_live);
		pools_release(&pools);
		release(&trace);
	}
}

static void test_every_prefix_is_read(void)
{
	size_t whole = 0;

	make_capture(TRACE_VERSION);
	for (size_t size = 0; size < starts[20]; size++) {
		struct trace trace;
		enum trace_error error = capture_parse(&trace, text, size);

		whole += size == starts[whole + 1] - 1;
		require(error == (whole ? TRACE_OK : TRACE_FOREIGN));
		require(error || trace.processes->records == whole);
		require(error ||
			trace.gaps.cut_short == (size > starts[whole]));
		release(&trace);
	}
}

static void test_newer_version(void)
{
	struct trace trace;

	make_capture(TRACE_VERSION + 1);
	require(capture_parse(&trace, text, starts[LINES]) == TRACE_NEWER);
	require(trace.version == TRACE_VERSION + 1);
	release(&trace);
}

int main(void)
{
	tap_run("damaged lines are counted exactly", test_damage_is_counted);
	tap_run("every prefix is read as far as it goes",
		test_every_prefix_is_read);
	tap_run("a newer version is refused", test_newer_version);
	return tap_done();
}
