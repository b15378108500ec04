// SPDX-License-Identifier: MIT
/*
 * Follows one process's blocks from birth to death, and writes a script for
 * each of its pools. A forked process starts with its ancestors' records. A
 * pool in shared memory has every process's calls in the script of its maker.
 *
 * A script frees or resizes only slots that hold a block, whatever the file
 * says: a record about an unknown block is counted as a stray.
 */
#include "pools.h"

#include <string.h>
#include <sys/param.h>

#include "array.h"

struct tracker {
	const struct trace *trace;
	size_t number; /* Of the process. */
	struct pools *pools;
	struct addresses pool_addresses;
	/* Apart, since a malloc built on a pool has the same addresses. */
	struct addresses malloc_blocks;
	struct addresses pool_blocks;
	bool inheriting;
	uint32_t guest; /* The other process whose records these are, or 0. */
	enum trace_error error;
};

static bool have_memory(struct tracker *tracker, bool success)
{
	if (!success)
		tracker->error = TRACE_NO_MEMORY;
	return success;
}

/* Returns the new pool's number, from 1, or 0 if out of memory. */
static uint32_t add_pool(struct tracker *tracker, uint64_t address)
{
	struct pools *pools = tracker->pools;
	size_t count = pools->count;
	struct resident entry = { .address = address, .pool = count + 1 };
	struct pool *array;

	array = array_extend(pools->pool, count, sizeof(*array));
	if (array)
		pools->pool = array;
	if (!array || !addresses_put(&tracker->pool_addresses, &entry)) {
		tracker->error = TRACE_NO_MEMORY;
		return 0;
	}
	array[count] = (struct pool){ .address = address };
	return ++pools->count;
}

static struct pool *pool_of(const struct tracker *tracker, uint32_t number)
{
	return &tracker->pools->pool[number - 1];
}

/* A buffer made into a pool again, with the same size, is the same pool. */
static uint32_t find_pool(struct tracker *tracker,
			  const struct trace_record *record)
{
	uint64_t address = record->field[FIELD_POOL];
	const struct resident *known;

	known = addresses_find(&tracker->pool_addresses, address);
	if (known && (record->kind != RECORD_POOL ||
		      record->field[FIELD_SIZE] ==
			      pool_of(tracker, known->pool)->made_with))
		return known->pool;
	if (known)
		pool_of(tracker, known->pool)->has_ended = true;
	return add_pool(tracker, address);
}

static void add_call(struct tracker *tracker, struct pool *pool,
		     const struct trace_record *record, uint32_t slot)
{
	struct script *script = &pool->script;
	struct call call = {
		.size = record->field[FIELD_SIZE],
		.slot = slot,
		.kind = record->kind,
		.shift = record->field[FIELD_SHIFT],
	};
	struct call *calls;

	calls = array_extend(script->calls, script->count, sizeof(*calls));
	if (!have_memory(tracker, calls))
		return;
	/* The program got a block, where some TLSFs would give it none. */
	if (!call.size && record->field[FIELD_NEW])
		call.size = 1;
	calls[script->count++] = call;
	script->calls = calls;
	if (call.shift > script->largest_shift)
		script->largest_shift = call.shift;
	pool->calls += record_is_call(call.kind);
	if (tracker->inheriting)
		pool->inherited++;
	else if (call.kind >= RECORD_MALLOC)
		pool->used = true;
}

static struct addresses *blocks_for(struct tracker *tracker,
				    const struct trace_record *record)
{
	return record->field[FIELD_POOL] == POOL_MALLOC ?
		       &tracker->malloc_blocks :
		       &tracker->pool_blocks;
}

static bool names_its_pool(enum record_kind kind)
{
	return kind != RECORD_RENAME && kind < RECORD_DEFAULT_MALLOC;
}

/* Takes the record's old block out of the table, if it is live. */
static bool evict(struct tracker *tracker, const struct trace_record *record,
		  uint32_t number, struct resident *block)
{
	struct addresses *blocks = blocks_for(tracker, record);
	struct resident *old = addresses_find(blocks, record->field[FIELD_OLD]);

	if (!old || (names_its_pool(record->kind) && old->pool != number) ||
	    old->generation != pool_of(tracker, old->pool)->times_made)
		return false;
	*block = *old;
	addresses_remove(blocks, old);
	return true;
}

static struct tenant *tenant_of(const struct tracker *tracker,
				const struct resident *block)
{
	return &pool_of(tracker, block->pool)->ledger.tenants[block->slot];
}

static struct origin origin_of(const struct tracker *tracker,
			       const struct trace_record *record)
{
	return (struct origin){ record->field[FIELD_CALLER],
				record->field[FIELD_TASK],
				tracker->pools->module_count, tracker->guest };
}

/* An odd name is no address: the block stays where it was. */
static void lodge(struct tracker *tracker, const struct trace_record *record,
		  struct resident *block)
{
	block->address = record->field[FIELD_NEW];
	if (!(block->address & 1))
		tenant_of(tracker, block)->address = block->address;
	have_memory(tracker, addresses_put(blocks_for(tracker, record), block));
}

/* Ends a call that allocates @block, or resizes it. */
static void settle(struct tracker *tracker, const struct trace_record *record,
		   struct resident *block)
{
	struct pool *pool = pool_of(tracker, block->pool);
	struct tenant *tenant = tenant_of(tracker, block);
	struct ledger *ledger = &pool->ledger;

	ledger->bytes -= tenant->size;
	*tenant =
		(struct tenant){ .address = record->field[FIELD_NEW],
				 .size = record->field[FIELD_SIZE],
				 .origin = origin_of(tracker, record),
				 .lost_before = tracker->pools->lost_records };
	if (__builtin_add_overflow(ledger->bytes, tenant->size, &ledger->bytes))
		tracker->error = TRACE_DAMAGED;
	ledger->lowest = MIN(ledger->lowest ?: UINT64_MAX, tenant->address);
	ledger->highest = MAX(ledger->highest, tenant->address + tenant->size);
	pool->has_owners |= record->kind >= RECORD_DEFAULT_MALLOC;
	if (ledger->bytes >= pool->script.peak_bytes) {
		pool->script.peak_bytes = ledger->bytes;
		pool->script.peak_blocks = ledger->blocks;
	}
	add_call(tracker, pool, record, block->slot);
	lodge(tracker, record, block);
}

static bool add_slot(struct pool *pool)
{
	struct ledger *ledger = &pool->ledger;
	size_t slots = pool->script.slots;
	void *array = array_extend(ledger->spare_slots, slots,
				   sizeof(*ledger->spare_slots));

	if (!array)
		return false;
	ledger->spare_slots = array;
	array = array_extend(ledger->tenants, slots, sizeof(*ledger->tenants));
	if (!array)
		return false;
	ledger->tenants = array;
	pool->script.slots++;
	return true;
}

static void track_allocation(struct tracker *tracker,
			     const struct trace_record *record, uint32_t number)
{
	struct pool *pool = pool_of(tracker, number);
	struct ledger *ledger = &pool->ledger;
	struct resident block = {
		.generation = pool->times_made,
		.pool = number,
		.slot = ledger->spares ? ledger->spare_slots[--ledger->spares] :
					 ledger->blocks,
	};

	if (!have_memory(tracker, ++ledger->blocks < UINT32_MAX))
		return;
	if (ledger->blocks > pool->script.slots &&
	    !have_memory(tracker, add_slot(pool)))
		return;
	tenant_of(tracker, &block)->size = 0;
	settle(tracker, record, &block);
}

static void track_free(struct tracker *tracker,
		       const struct trace_record *record,
		       const struct resident *block)
{
	struct pool *pool = pool_of(tracker, block->pool);
	struct ledger *ledger = &pool->ledger;

	ledger->bytes -= tenant_of(tracker, block)->size;
	tenant_of(tracker, block)->address = 0;
	ledger->blocks--;
	ledger->spare_slots[ledger->spares++] = block->slot;
	add_call(tracker, pool, record, block->slot);
}

/* A resize of a block never seen still needs the room for its result. */
static void track_stray(struct tracker *tracker, struct trace_record *record,
			uint32_t number)
{
	if (record->kind == RECORD_RENAME)
		return;
	pool_of(tracker, number)->strays++;
	if (!record->field[FIELD_NEW]) {
		pool_of(tracker, number)->calls++;
		return;
	}
	record->kind =
		record->field[FIELD_SHIFT] ? RECORD_MEMALIGN : RECORD_MALLOC;
	track_allocation(tracker, record, number);
}

/* An address that is handed out again was freed, even if no record says so. */
static void track_unseen_free(struct tracker *tracker,
			      const struct trace_record *record,
			      uint32_t number)
{
	struct trace_record missing = {
		.kind = RECORD_FREE,
		.field = { record->field[FIELD_POOL],
			   record->field[FIELD_NEW] },
	};
	struct resident block;

	if (record->field[FIELD_NEW] == record->field[FIELD_OLD] ||
	    record->kind == RECORD_RENAME ||
	    !evict(tracker, &missing, number, &block))
		return;
	pool_of(tracker, number)->unseen_frees++;
	track_free(tracker, &missing, &block);
	pool_of(tracker, number)->calls--;
}

static void track_block(struct tracker *tracker, struct trace_record *record,
			uint32_t number)
{
	struct resident block;

	if (record->field[FIELD_NEW])
		track_unseen_free(tracker, record, number);
	if (!record->field[FIELD_OLD])
		track_allocation(tracker, record, number);
	else if (!evict(tracker, record, number, &block))
		track_stray(tracker, record, number);
	else if (record->kind == RECORD_RENAME)
		lodge(tracker, record, &block);
	else if (record->field[FIELD_NEW])
		settle(tracker, record, &block);
	else
		track_free(tracker, record, &block);
}

static void empty_pool(struct pool *pool)
{
	struct ledger *ledger = &pool->ledger;

	for (uint32_t i = 0; i < ledger->blocks + ledger->spares; i++)
		ledger->tenants[i].address = 0;
	ledger->bytes = 0;
	ledger->blocks = 0;
	ledger->spares = 0;
	ledger->lowest = ledger->highest = 0;
}

static void track_in_pool(struct tracker *tracker, struct trace_record *record)
{
	uint32_t number = find_pool(tracker, record);
	uint64_t size = record->field[FIELD_SIZE];
	struct pool *pool;

	if (!number)
		return;
	pool = pool_of(tracker, number);
	switch (record->kind) {
	case RECORD_POOL:
		empty_pool(pool);
		pool->made_with = size;
		pool->times_made++;
		pool->first_area = pool->first_area_size = 0;
		pool->traits &= ~TRAIT_MAPPED;
		pool->has_ended = false;
		if (pool->script.count)
			add_call(tracker, pool, record, 0);
		break;
	case RECORD_REFUSED:
		pool->used |= !tracker->inheriting;
		have_memory(tracker,
			    refusal_note(pool, record,
					 origin_of(tracker, record),
					 trace_source(tracker->trace)));
		break;
	case RECORD_UNSEEN_POOL:
		pool->used |= !tracker->inheriting;
		pool->unseen = true;
		pool->made_with = size;
		break;
	case RECORD_TRAITS:
		pool->traits |= size;
		if (size & TRAIT_EMPTY)
			pool->script.control = pool->made_with;
		break;
	case RECORD_AREA:
		if (!pool->first_area) {
			pool->first_area = record->field[FIELD_OLD];
			pool->first_area_size = size;
		}
		break;
	case RECORD_DESTROY:
		pool->has_ended = pool->traits & TRAIT_MAPPED;
		break;
	case RECORD_HOOK:
	case RECORD_RECLAIM:
		add_call(tracker, pool, record, 0);
		break;
	default:
		track_block(tracker, record, number);
	}
}

static bool add_module(const struct tracker *tracker,
		       const struct trace_record *record, struct text path)
{
	struct pools *pools = tracker->pools;
	struct module *modules = array_extend(
		pools->modules, pools->module_count, sizeof(*modules));

	if (!modules)
		return false;
	pools->modules = modules;
	modules[pools->module_count] = (struct module){
		.start = record->field[MODULE_START],
		.end = record->field[MODULE_END],
		.offset = record->field[MODULE_OFFSET],
		.modified = record->field[MODULE_MODIFIED],
		.path = strndup(path.bytes, path.length),
		.guest = tracker->guest,
	};
	return modules[pools->module_count++].path;
}

/* A task's last name is the one that counts. */
static bool name_task(struct pools *pools, uint64_t task, struct text name)
{
	const struct resident *known = addresses_find(&pools->tasks, task);
	struct resident entry = { task, .pool = pools->tasks.count + 1 };

	if (!known) {
		void *names = array_extend(pools->task_names, entry.pool - 1,
					   sizeof(*pools->task_names));

		if (!names)
			return false;
		pools->task_names = names;
		if (!addresses_put(&pools->tasks, &entry))
			return false;
		known = &entry;
	}
	name_copy(pools->task_names[known->pool - 1], name);
	return true;
}

const char *pools_task_name(const struct pools *pools, uint64_t task)
{
	const struct resident *known = addresses_find(&pools->tasks, task);

	return known ? pools->task_names[known->pool - 1] : NULL;
}

static void track(struct tracker *tracker, struct cursor *cursor)
{
	struct pools *pools = tracker->pools;
	struct trace_record record;
	struct text text = get_record(cursor, &record);

	if (record.kind == RECORD_MODULE)
		have_memory(tracker, add_module(tracker, &record, text));
	else if (record.kind == RECORD_TASK)
		have_memory(tracker,
			    name_task(pools, record.field[FIELD_TASK], text));
	else if (record.kind == RECORD_LOSS)
		pools->lost_records += record.field[LOSS_RECORDS];
	else if (!tracker->guest ||
		 trace_sharing(tracker->trace, record.field[FIELD_POOL])
				 .maker == tracker->number)
		track_in_pool(tracker, &record);
}

/* Tracks up to @most records, and returns how many of that are left. */
static uint64_t track_span(struct tracker *tracker, struct span span,
			   uint64_t most)
{
	struct cursor cursor = { .data = tracker->trace->data,
				 .offset = span.start,
				 .end = span.end,
				 .version = tracker->trace->version };

	for (; most && cursor.offset < cursor.end && !tracker->error; most--)
		track(tracker, &cursor);
	return most;
}

static void track_process(struct tracker *tracker,
			  const struct process *process, uint64_t records)
{
	for (size_t i = 0; i < process->span_count; i++)
		records = track_span(tracker, process->spans[i], records);
}

static int in_file_order(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* The process's own records, and the others' in the order that they came. */
static void track_with_guests(struct tracker *tracker)
{
	const struct trace *trace = tracker->trace;
	struct span *spans;
	size_t count = 0;

	for (size_t i = 0; i < trace->process_count; i++)
		count += trace->processes[i].span_count;
	spans = calloc(count + 1, sizeof(*spans));
	if (!have_memory(tracker, spans))
		return;
	count = 0;
	for (size_t i = 0; i < trace->process_count; i++)
		for (size_t j = 0; j < trace->processes[i].span_count; j++)
			spans[count++] = trace->processes[i].spans[j];
	qsort(spans, count, sizeof(*spans), in_file_order);
	for (size_t i = 0; i < count; i++) {
		tracker->guest = spans[i].process == tracker->number ?
					 0 :
					 spans[i].process;
		track_span(tracker, spans[i], UINT64_MAX);
	}
	free(spans);
}

/* Each ancestor, eldest first, up to the moment when it forked. */
static void track_ancestors(struct tracker *tracker, const struct trace *trace,
			    const struct process *process)
{
	const struct process *all = trace->processes;
	size_t *heirs = calloc(trace->process_count, sizeof(*heirs));
	size_t count = 0;

	if (!have_memory(tracker, heirs))
		return;
	for (size_t i = process - all; all[i].parent; i = all[i].parent - 1)
		heirs[count++] = i;
	tracker->inheriting = true;
	while (count--) {
		const struct process *heir = &all[heirs[count]];

		track_process(tracker, &all[heir->parent - 1], heir->inherited);
	}
	tracker->inheriting = false;
	for (size_t i = 0; i < tracker->pools->count; i++)
		tracker->pools->pool[i].inherited_calls =
			tracker->pools->pool[i].calls;
	free(heirs);
}

enum trace_error trace_pools(const struct trace *trace,
			     const struct process *process, struct pools *pools)
{
	struct tracker tracker = { .trace = trace,
				   .number = process - trace->processes + 1,
				   .pools = pools };

	*pools = (struct pools){ 0 };
	track_ancestors(&tracker, trace, process);
	if (process->shares_a_pool)
		track_with_guests(&tracker);
	else
		track_process(&tracker, process, process->records);
	for (size_t i = 0; i < pools->count; i++)
		if (pools->pool[i].has_ended)
			empty_pool(&pools->pool[i]);
	free(tracker.pool_addresses.entries);
	free(tracker.malloc_blocks.entries);
	free(tracker.pool_blocks.entries);
	return tracker.error;
}

void pools_release(struct pools *pools)
{
	for (size_t i = 0; i < pools->count; i++) {
		free(pools->pool[i].script.calls);
		free(pools->pool[i].ledger.spare_slots);
		free(pools->pool[i].ledger.tenants);
		free(pools->pool[i].refusals);
		free(pools->pool[i].refused_at);
	}
	for (size_t i = 0; i < pools->module_count; i++)
		free(pools->modules[i].path);
	free(pools->modules);
	free(pools->tasks.entries);
	free(pools->task_names);
	free(pools->pool);
	*pools = (struct pools){ 0 };
}
