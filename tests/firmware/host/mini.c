// SPDX-License-Identifier: MIT
/* <tlsf/mini.h>. Portable: the emulated targets run it too. */
#include <tlsf/mini.h>

#include "../../pool/inspect.h"

static uint8_t memory[64 << 10];

static void test_before_init(void)
{
	require(!uMalloc(1) && !uGetAvailable());
	uFree(NULL);
}

static void test_available(void)
{
	uint32_t fresh;
	void *block;

	HeapInit(memory, 8 << 10);
	fresh = uGetAvailable();
	require(fresh > 4 << 10 && fresh == stats_of(memory).free);
	block = uMalloc(1000);
	require(block && uGetAvailable() < fresh - 1000);
	uFree(block);
	require(uGetAvailable() == fresh);
}

static void test_no_clamping(void)
{
	const uint32_t size = 40000;
	void *block, *after;

	HeapInit(memory, sizeof(memory));
	block = uMalloc(size);
	after = uMalloc(100);
	require(block && after && !is_within(after, block, size));
	stamp(block, size, 1);
	require(!uMalloc(size) && !uMalloc(UINT32_MAX));
	require(!uMalloc(UINT32_MAX - 7) && !uMalloc(1u << 31));
	require(is_stamped(block, size, 1) && is_intact(memory));
}

static void test_warm_reset(void)
{
	uint32_t fresh;

	HeapInit(memory, 8 << 10);
	fresh = uGetAvailable();
	while (uMalloc(24))
		;
	require(uGetAvailable() < 64);
	HeapInit(memory, 8 << 10);
	require(uGetAvailable() == fresh && uMalloc(fresh / 2));
}

static void test_any_address(void)
{
	for (size_t offset = 0; offset < 32; offset++) {
		uint8_t *heap = memory + offset;
		const uint32_t size = 2001;
		void *block;

		memset(memory, 0xa5, 4096);
		HeapInit(heap, size);
		require(uGetAvailable());
		for (uint32_t bytes = 0; (block = uMalloc(bytes)); bytes += 3) {
			require(is_multiple(block, POOL_ALIGN));
			memset(block, 0, bytes);
		}
		require(all_bytes_are(memory, offset, 0xa5));
		require(all_bytes_are(heap + size, 64, 0xa5));
	}
}

static void test_failed_init(void)
{
	HeapInit(memory, sizeof(memory));
	HeapInit(memory, 16);
	require(!uMalloc(1) && !uGetAvailable());
	HeapInit(memory, sizeof(memory));
	HeapInit(NULL, sizeof(memory));
	require(!uMalloc(1) && !uGetAvailable());
}

int main(void)
{
	tap_run("there is no heap before HeapInit", test_before_init);
	tap_run("uGetAvailable is the free bytes", test_available);
	tap_run("a large request is served whole or refused", test_no_clamping);
	tap_run("HeapInit forgets the old heap", test_warm_reset);
	tap_run("a byte array gives aligned blocks", test_any_address);
	tap_run("a failed HeapInit leaves no heap", test_failed_init);
	return tap_done();
}
