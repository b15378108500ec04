// SPDX-License-Identifier: MIT
/* <tlsf/mini.h>: a plain pool, under the lock that the heaps use. */
#include "internal/call.h"
#include "internal/heaps.h"
#include "tlsf/mini.h"

static uint8_t *mini_pool;
static uint32_t mini_size; /* 0, with no pool, if there is no heap. */

EXPORT void tlsf_mini_init(uint8_t *heap, uint32_t size)
{
	unsigned long state = heaps_lock();
	bool made = tlsf_pool_init(heap, size) != (size_t)-1;

	mini_pool = made ? heap : NULL;
	mini_size = made ? size : 0;
	heaps_unlock(state);
}

EXPORT void *tlsf_mini_malloc(uint32_t size)
{
	RECORD_REQUEST(tlsf_mini_malloc(size), .kind = RECORD_MALLOC,
		       .size = size, .pool = mini_pool, .heap = -1);
	unsigned long state = heaps_lock();
	void *ptr = mini_pool ? malloc_ex(size, mini_pool) : NULL;

	heaps_unlock(state);
	return ptr;
}

EXPORT void tlsf_mini_free(void *ptr)
{
	unsigned long state = heaps_lock();
	bool ours = block_distance(mini_pool, ptr) < mini_size;

	if (ours)
		free_ex(ptr, mini_pool);
	heaps_unlock(state);
	if (unlikely(ptr && !ours))
		tlsf_misuse_report(NULL, TLSF_BAD_POINTER, ptr, 0);
}

EXPORT uint32_t tlsf_mini_available(void)
{
	unsigned long state = heaps_lock();
	struct tlsf_stats stats = { 0 };

	if (mini_pool)
		tlsf_pool_stats(mini_pool, &stats);
	heaps_unlock(state);
	return (uint32_t)stats.free;
}
