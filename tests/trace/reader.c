// SPDX-License-Identifier: MIT
/* The trace reader on damaged input, and the search for a pool's size. */
#include <string.h>

#include "../../bench/trace/addresses.h"
#include "../../bench/trace/pools.h"
#include "../../bench/trace/sizing.h"
#include "../support/random.h"
#include "../support/tap.h"

static unsigned char fixture[4096];
static size_t fixture_size;

static void read_fixture(void)
{
	char path[4096];
	FILE *file;

	snprintf(path, sizeof(path), "%s/tests/trace/version-1.trace",
		 getenv("top_srcdir"));
	file = fopen(path, "r");
	require(file);
	fixture_size = fread(fixture, 1, sizeof(fixture), file);
	fclose(file);
	require(fixture_size > 0 && fixture_size < sizeof(fixture));
}

/* Blocks go only into empty slots, and come only out of full ones. */
static void require_safe(const struct script *script)
{
	bool full[sizeof(fixture)] = { 0 };

	for (size_t i = 0; i < script->count; i++) {
		const struct call *call = &script->calls[i];
		unsigned int fields = record_fields(call->kind);

		if (call->kind == RECORD_POOL)
			memset(full, 0, sizeof(full));
		if (!record_is_call(call->kind))
			continue;
		require(call->slot < script->slots);
		require(full[call->slot] == !!(fields & 1u << FIELD_OLD));
		full[call->slot] = fields & 1u << FIELD_NEW;
		require(call->size <= script->peak_bytes + 1);
		require(!call->size == !full[call->slot]);
	}
}

static enum trace_error parse(const void *data, size_t size)
{
	struct trace trace;
	enum trace_error error = trace_parse(&trace, data, size);
	struct pools pools;

	for (size_t p = 0; !error && p < trace.process_count; p++) {
		error = trace_pools(&trace, &trace.processes[p], &pools);
		for (size_t i = 0; !error && i < pools.count; i++)
			require_safe(&pools.pool[i].script);
		pools_release(&pools);
	}
	trace_release(&trace);
	return error;
}

static void test_every_prefix_is_truncated(void)
{
	require(parse(fixture, fixture_size) == TRACE_OK);
	for (size_t size = 0; size < fixture_size; size++)
		require(parse(fixture, size) == TRACE_TRUNCATED);
	require(parse(fixture, fixture_size + 1) == TRACE_DAMAGED);
}

static void test_changed_bytes(void)
{
	unsigned int accepted = 0, refused = 0;
	unsigned char copy[sizeof(fixture)];
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		memcpy(copy, fixture, fixture_size);
		for (int i = 0; i <= round % 3; i++)
			copy[random_below(&seed, fixture_size)] ^=
				1 << random_below(&seed, 8);
		*(parse(copy, fixture_size) ? &refused : &accepted) += 1;
	}
	require(accepted > 1000 && refused > 1000);
}

#define PARSE(text) parse(TRACE_MAGIC text, sizeof(TRACE_MAGIC text) - 1)
#define PROCESS "\1\7\0\0\1p"
#define HALF_OF_ALL "\200\200\200\200\200\200\200\200\200\1"

/* Written from the manual page: version, records, end. */
static void test_each_rule(void)
{
	require(PARSE("\1" PROCESS "\10\0\20\5\0\2\0\0\0") == TRACE_OK);
	require(PARSE("\3") == TRACE_NEWER);
	require(parse("#!/bin/sh\n", 10) == TRACE_FOREIGN);
	/* A wrong count; an unknown kind; a call by nobody. */
	require(PARSE("\1" PROCESS "\0\2\0\0\0") == TRACE_DAMAGED);
	require(PARSE("\1" PROCESS "\23") == TRACE_DAMAGED);
	require(PARSE("\1" PROCESS "\2\2\10\0\20\5") == TRACE_DAMAGED);
	/* Its own parent; more inherited than there was; a long name. */
	require(PARSE("\1\1\7\1\0\1p") == TRACE_DAMAGED);
	require(PARSE("\1" PROCESS "\1\7\1\1\1p") == TRACE_DAMAGED);
	require(PARSE("\1\1\7\0\0\40") == TRACE_DAMAGED);
	/* A null block; a resize to nothing; an absurd alignment. */
	require(PARSE("\1" PROCESS "\10\0\0\5") == TRACE_DAMAGED);
	require(PARSE("\1" PROCESS "\13\0\20\20\0") == TRACE_DAMAGED);
	require(PARSE("\1" PROCESS "\12\0\20\5\60") == TRACE_DAMAGED);
	/* Version 2 has a caller and a task, and kinds with a text. */
	require(PARSE("\2" PROCESS "\23\7\1t\10\0\20\5\1\7\0\3\0\0\0") ==
		TRACE_OK);
	require(PARSE("\2" PROCESS "\23\7\40") == TRACE_DAMAGED);
	require(PARSE("\2" PROCESS "\32") == TRACE_DAMAGED);
	/* More live bytes than can be counted. */
	require(PARSE("\1" PROCESS "\10\0\20" HALF_OF_ALL "\10\0\40" HALF_OF_ALL
		      "\0\3\0\0\0") == TRACE_DAMAGED);
}

/* While one block is resized, another is given its address. */
static void test_rename(void)
{
	static const char file[] = TRACE_MAGIC
		"\1" PROCESS
		"\10\0\20\5\6\0\20\21\10\0\20\6\13\0\21\40\7\0\5\0\0\0";
	struct trace trace;
	struct pools pools;

	require(!trace_parse(&trace, file, sizeof(file) - 1));
	require(!trace_pools(&trace, trace.processes, &pools));
	require(pools.pool->script.peak_bytes == 6 + 7 && !pools.pool->strays);
	require(pools.pool->script.calls[2].slot == 0);
	pools_release(&pools);
	trace_release(&trace);
}

static void test_address_table(void)
{
	struct addresses table = { 0 };
	uint32_t model[500] = { 0 };
	uint64_t seed = 1;

	for (uint32_t step = 1; step < 100000; step++) {
		uint32_t key = random_below(&seed, 500);
		struct resident entry = { 16 * key * key, .pool = step };
		struct resident *found = addresses_find(&table, entry.address);

		require((found ? found->pool : 0) == model[key]);
		model[key] = step % 2 ? step : 0;
		if (model[key])
			require(addresses_put(&table, &entry));
		else if (found)
			addresses_remove(&table, found);
	}
	free(table.entries);
}

static size_t fickle_init(size_t size, void *pool)
{
	(void)pool;
	return size < 10400 || (size > 11000 && size < 11500) ? (size_t)-1 : 0;
}

static void test_sizes_that_fail_above_one_that_serves(void)
{
	struct call call = { .size = 10000, .kind = RECORD_MALLOC };
	struct script script = { &call, 1, .slots = 1, .peak_bytes = 10000 };
	struct contender fickle = idle_contender;
	struct stage stage;
	size_t steady;

	fickle.call.init = fickle_init;
	stage_init(&stage, &script);
	steady = size_steady(&stage, &fickle, 10400);
	require(steady >= 11500 && steady < 11550);
	steady = size_smallest(&stage, &fickle);
	require(replay(&stage, &fickle, steady));
	require(!replay(&stage, &fickle, steady - 16));
	fickle.most_pool = 10300;
	require(!size_smallest(&stage, &fickle));
	stage_release(&stage);
}

int main(void)
{
	tap_run("the version 1 trace is there", read_fixture);
	tap_run("every prefix is truncated", test_every_prefix_is_truncated);
	tap_run("changed bytes are refused or safe to replay",
		test_changed_bytes);
	tap_run("each rule of the format is enforced", test_each_rule);
	tap_run("a renamed block is followed", test_rename);
	tap_run("the address table follows a model", test_address_table);
	tap_run("the size given clears larger ones that fail",
		test_sizes_that_fail_above_one_that_serves);
	return tap_done();
}
