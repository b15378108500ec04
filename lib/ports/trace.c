// SPDX-License-Identifier: MIT
/*
 * The recorder for firmware: turns each call on a pool or a heap into a line
 * for tlsf_trace_write(). It keeps no buffer, and no loop here is longer than a
 * line. All of it runs under the heaps' lock, which therefore has to nest.
 */
#include "../tlsf/trace.h"

#include "../internal/heaps_table.h"
#include "../internal/table.h"

#if !TLSF_TRACE
#error "compile this, the library and the other ports with -DTLSF_TRACE=1"
#endif

#ifdef TLSF_LINUX
#error "on Linux, use tlsf-trace record"
#endif

#pragma weak tlsf_trace_task
#pragma weak tlsf_rtos_task

_Static_assert(1 + (LINE_BYTES_MAX * 8 + 5) / 6 + 1 == TLSF_TRACE_LINE_MAX,
	       "the mark, the digits and the newline");

/* These are static to spare the tasks' stacks. */
static struct trace_record record;
static unsigned char bytes[LINE_BYTES_MAX];
static char line[TLSF_TRACE_LINE_MAX + 1];

static uint32_t sequence;
static bool is_sending;
static const struct pool *last_described;

static unsigned char *task_encode(unsigned char *to)
{
	const char *name = tlsf_trace_task ? tlsf_trace_task() :
			   tlsf_rtos_task  ? tlsf_rtos_task() :
					     NULL;

	for (size_t i = 0; name && i < LINE_TASK_MAX && name[i]; i++)
		*to++ = (unsigned char)name[i];
	return to;
}

static void record_send(void)
{
	unsigned char *end = bytes;

	*end++ = TRACE_VERSION << LINE_VERSION_SHIFT |
		 (WORD_BITS == 64 ? LINE_64_BITS : 0) |
		 __builtin_ctz(BLOCK_ALIGN);
	end = record_encode(number_encode(end, sequence++), &record);
	is_sending = true;
	if (record_fields(record.kind) & 1u << FIELD_TASK)
		end = task_encode(end);
	tlsf_trace_write(line, line_encode(line, bytes, (size_t)(end - bytes)));
	is_sending = false;
}

/* A pool is known by the address that it was made at, however it is named. */
static uintptr_t pool_address(void *handle)
{
	const struct pool *pool = pool_of(handle);

	return tlsf_area_from(pool, (uintptr_t)pool)->start;
}

/* False for a call by the callback itself, whose number then shows as lost. */
static bool record_start(enum record_kind kind, void *pool, void *old,
			 size_t size)
{
	if (is_sending) {
		sequence++;
		return false;
	}
	record = (struct trace_record){ .kind = kind,
					.field = { pool_address(pool),
						   (uintptr_t)old, 0, size } };
	return true;
}

static void note(enum record_kind kind, void *pool, void *old, size_t size)
{
	if (record_start(kind, pool, old, size))
		record_send();
}

/* tlsf_pool_init() leaves room, and makes just the lists that this needs. */
static bool was_made_empty(const struct pool *pool)
{
	return !pool_free_bytes(pool) ||
	       pool->classes > table_classes_for(pool->capacity);
}

void tlsf_trace_note(enum record_kind kind, void *pool, void *old, size_t size)
{
	unsigned long state = heaps_lock();

	note(kind, pool, old, size);
	if (kind == RECORD_POOL) {
		last_described = NULL;
		if (was_made_empty(pool_of(pool)))
			note(RECORD_TRAITS, pool, NULL, TRAIT_EMPTY);
	}
	heaps_unlock(state);
}

/* By its first @block a pool has its checks, and an empty one an area. */
static void pool_describe(void *handle, const void *block)
{
	const struct pool *pool = pool_of(handle);
	const struct area *area;

	if (pool->blocks != 1 || pool == last_described || is_sending)
		return;
	last_described = pool;
	if (hooks_are_checked(pool_hooks(pool)))
		note(RECORD_TRAITS, handle, NULL, TRAIT_CHECKED);
	area = tlsf_area_from(pool, (uintptr_t)block);
	if (area && area->start != pool_address(handle))
		note(RECORD_AREA, handle, (void *)area->start,
		     area_end(area) - area->start);
}

static void *request_pool(const struct recorded_request *request)
{
	if (request->pool)
		return request->pool;
	if (request->old)
		return tlsf_heap_pool_around(request->old);
	return index_is_possible(request->heap) ?
		       tlsf_heaps[request->heap].pool :
		       NULL;
}

/* A resize to nothing has been noted already, as the free that it is. */
static void request_send(const struct recorded_request *request, void *result)
{
	enum record_kind kind = request->old ?
					request->kind :
					kind_without_block(request->kind);
	void *pool = request_pool(request);
	struct tlsf_stats stats;

	if (!result && (!request->size ||
			alignment_is_invalid(request->kind, request->align)))
		return;
	if (pool && result)
		pool_describe(pool, result);
	if (!pool || !record_start(result ? kind : RECORD_REFUSED, pool,
				   request->old, request->size))
		return;
	record.field[FIELD_NEW] = (uintptr_t)result;
	record.field[FIELD_CALLER] = (uintptr_t)request->caller;
	if (result || request->align > BLOCK_ALIGN)
		record.field[FIELD_SHIFT] = shift_of(request->align);
	if (!result) {
		tlsf_pool_stats(pool, &stats);
		record.field[REFUSED_FREE] = stats.free + 1;
		record.field[REFUSED_LARGEST] = tlsf_pool_largest(pool);
	}
	record_send();
}

bool tlsf_trace_begin(struct recorded_request *request)
{
	request->lock_state = heaps_lock();
	if (tlsf_built_with_trace) {
		heaps_unlock(request->lock_state);
		return false;
	}
	tlsf_built_with_trace = request;
	return true;
}

void *tlsf_trace_end(struct recorded_request *request, void *result)
{
	if (request->has_ended)
		return result;
	request->has_ended = true;
	tlsf_built_with_trace = NULL;
	request_send(request, result);
	heaps_unlock(request->lock_state);
	return result;
}

struct recorded_request *tlsf_trace_pause(void)
{
	unsigned long state = heaps_lock();
	struct recorded_request *request = tlsf_built_with_trace;

	tlsf_built_with_trace = NULL;
	heaps_unlock(state);
	return request;
}

/* A request that was paused still holds the lock. */
void tlsf_trace_resume(struct recorded_request *request)
{
	if (request)
		tlsf_built_with_trace = request;
}

void tlsf_trace_refused(void)
{
	struct recorded_request *request = tlsf_trace_pause();

	if (request)
		tlsf_trace_end(request, NULL);
}
