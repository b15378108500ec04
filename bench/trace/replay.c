// SPDX-License-Identifier: MIT
/*
 * One loop, compiled once for each interface, so that every contender is
 * reached by one indirect call and no adapter. A call that an interface lacks
 * is made up as its users would have to:
 *
 *   calloc            malloc, then memset
 *   memalign          malloc, with room to align within the block
 *   aligned realloc   memalign, then free
 *   deferred free     free
 *   default pool      the plain call, under a pthread mutex
 */
#include "replay.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "../common/alloc.h"
#include "target.h"

struct player {
	const struct contender *contender;
	struct stage *stage;
	size_t size;
	void *pool;
	void **slots;
};

static pthread_mutex_t default_lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t clock_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static ALWAYS_INLINE void *play_malloc(const struct player *player,
				       enum interface interface, size_t size)
{
	if (interface == INTERFACE_CONTE)
		return player->contender->conte.malloc(player->pool, size);
	return player->contender->call.malloc(size, player->pool);
}

static ALWAYS_INLINE void play_free(const struct player *player,
				    enum interface interface, void *block)
{
	if (interface == INTERFACE_CONTE)
		player->contender->conte.free(player->pool, block);
	else
		player->contender->call.free(block, player->pool);
}

static ALWAYS_INLINE void *play_calloc(const struct player *player,
				       enum interface interface, size_t size)
{
	void *block;

	if (interface != INTERFACE_CONTE)
		return player->contender->call.calloc(1, size, player->pool);
	block = play_malloc(player, interface, size);
	return block ? memset(block, 0, size) : NULL;
}

static ALWAYS_INLINE void *play_realloc(const struct player *player,
					enum interface interface, void *block,
					size_t size)
{
	if (interface == INTERFACE_CONTE)
		return player->contender->conte.realloc(player->pool, block,
							size);
	return player->contender->call.realloc(block, size, player->pool);
}

static ALWAYS_INLINE void *play_memalign(const struct player *player,
					 enum interface interface,
					 const struct call *call)
{
	size_t align = (size_t)1 << call->shift, size = call->size;

	if (interface == INTERFACE_CONTE)
		return player->contender->conte.memalign(player->pool, align,
							 size);
	if (align > 2 * sizeof(void *))
		size += align;
	return play_malloc(player, interface, size);
}

static void note_peak(const struct player *player)
{
	if (player->contender->interface == INTERFACE_LIBTLSF)
		raise_peak(&player->contender->call, player->pool, player->size,
			   &player->stage->peak_occupied);
}

static void *make_players_pool(const struct player *player)
{
	const struct contender *contender = player->contender;
	const struct stage *stage = player->stage;
	char *buffer = stage->buffer + stage->misalignment;

	if (contender->interface != INTERFACE_LIBTLSF)
		return contender_make_pool(contender, buffer, player->size);
	return make_pool(&contender->call, buffer, player->size,
			 stage->script->control, stage->is_checked) ?
		       buffer :
		       NULL;
}

static bool start_afresh(struct player player)
{
	note_peak(&player);
	return make_players_pool(&player);
}

/* These return false if the call failed. */

static ALWAYS_INLINE bool play_locked(const struct player *player,
				      enum interface interface,
				      const struct call *call, void **slot)
{
	if (interface != INTERFACE_IDLE)
		pthread_mutex_lock(&default_lock);
	if (call->kind == RECORD_DEFAULT_MALLOC)
		*slot = play_malloc(player, interface, call->size);
	else if (call->kind == RECORD_DEFAULT_FREE)
		play_free(player, interface, *slot);
	else if (call->kind == RECORD_DEFAULT_CALLOC)
		*slot = play_calloc(player, interface, call->size);
	else
		*slot = play_realloc(player, interface, *slot, call->size);
	if (interface != INTERFACE_IDLE)
		pthread_mutex_unlock(&default_lock);
	return *slot;
}

static ALWAYS_INLINE bool play_stand_in(const struct player *player,
					enum interface interface,
					const struct call *call, void **slot)
{
	void *old = *slot;

	if (call->kind >= RECORD_DEFAULT_MALLOC)
		return play_locked(player, interface, call, slot);
	if (call->kind == RECORD_HOOK || call->kind == RECORD_RECLAIM)
		return true;
	if (call->kind == RECORD_REALLOC_ALIGNED)
		*slot = play_memalign(player, interface, call);
	play_free(player, interface, old);
	return *slot;
}

static ALWAYS_INLINE bool play_call(const struct player *player,
				    enum interface interface,
				    const struct call *call)
{
	void **slot = &player->slots[call->slot];

	if (call->kind == RECORD_MALLOC)
		return (*slot = play_malloc(player, interface, call->size));
	if (call->kind == RECORD_FREE) {
		play_free(player, interface, *slot);
		return true;
	}
	if (call->kind == RECORD_REALLOC)
		return (*slot = play_realloc(player, interface, *slot,
					     call->size));
	if (call->kind == RECORD_CALLOC)
		return (*slot = play_calloc(player, interface, call->size));
	if (call->kind == RECORD_POOL)
		return start_afresh(*player);
	if (interface == INTERFACE_LIBTLSF)
		return play_libtlsf(&player->contender->call, player->pool,
				    call, slot);
	if (call->kind == RECORD_MEMALIGN)
		return (*slot = play_memalign(player, interface, call));
	return play_stand_in(player, interface, call, slot);
}

static ALWAYS_INLINE bool play_as(struct player player,
				  enum interface interface,
				  const struct call *calls, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!play_call(&player, interface, &calls[i]))
			return false;
	return true;
}

/*
 * The layout of a loop's code can change its time by as much as a call takes.
 * So all that have the classic calls share one, the idle contender included.
 */
static __attribute__((noinline)) bool
play(const struct player *player, const struct call *calls, size_t count)
{
	enum interface interface = player->contender->interface;

	if (interface == INTERFACE_CONTE)
		return play_as(*player, INTERFACE_CONTE, calls, count);
	return play_as(*player, interface, calls, count);
}

static bool play_and_place(const struct player *player)
{
	const struct stage *stage = player->stage;

	for (size_t i = 0; i < stage->script->count; i++) {
		const struct call *call = &stage->script->calls[i];

		if (!play(player, call, 1))
			return false;
		stage->placements[i] =
			placement_of(&player->contender->call, player->pool,
				     player->slots[call->slot]);
	}
	return true;
}

size_t stage_alignment(const struct script *script)
{
	size_t align = (size_t)1 << script->largest_shift;

	return align > _Alignof(max_align_t) ? align : _Alignof(max_align_t);
}

void stage_init(struct stage *stage, const struct script *script)
{
	*stage = (struct stage){ .script = script };
	stage->slots = xcalloc(script->slots + 1, sizeof(*stage->slots));
}

static void stage_unmap(struct stage *stage)
{
	if (stage->mapping)
		munmap(stage->mapping, stage->mapped);
}

void stage_release(struct stage *stage)
{
	stage_unmap(stage);
	free(stage->slots);
}

/* Keeps the mapping if it can, so that its pages are faulted in only once. */
static void stage_reserve(struct stage *stage, size_t size)
{
	size_t align = stage_alignment(stage->script);

	if (size <= stage->capacity)
		return;
	stage_unmap(stage);
	stage->capacity = size + size / 4;
	stage->mapped = stage->capacity + 2 * align;
	stage->mapping =
		mmap(NULL, stage->mapped, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (stage->mapping == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map a pool of %zu bytes", size);
	/* The same on every system, and a sparse pool stays sparse. */
	madvise(stage->mapping, stage->mapped, MADV_NOHUGEPAGE);
	stage->buffer = (char *)stage->mapping +
			(-(uintptr_t)stage->mapping & (align - 1));
}

bool replay(struct stage *stage, const struct contender *contender, size_t size)
{
	const struct script *script = stage->script;
	struct player player = { .contender = contender, .size = size };
	uint64_t start;
	bool served;

	/* So that no request lies beyond another TLSF's classes. */
	if (size > contender->most_pool || size <= script->peak_bytes ||
	    script->control > contender->most_pool / 2 ||
	    stage_alignment(script) > contender->most_pool - script->peak_bytes)
		return false;
	if (contender->interface == INTERFACE_TARGET)
		return target_replay(stage, contender, size);
	stage_reserve(stage, size);
	stage->peak_occupied = 0;
	player.stage = stage;
	player.slots = stage->slots;
	player.pool = make_players_pool(&player);
	served = player.pool && play(&player, script->calls, script->untimed);
	start = clock_nanoseconds();
	if (served && stage->placements)
		served = play_and_place(&player);
	else if (served)
		served = play(&player, script->calls + script->untimed,
			      script->count - script->untimed);
	stage->nanoseconds = clock_nanoseconds() - start;
	if (player.pool)
		note_peak(&player);
	contender_drop_pool(contender);
	return served;
}
