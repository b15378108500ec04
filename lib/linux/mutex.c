// SPDX-License-Identifier: MIT
/*
 * Mutexes that inherit priority: one for the default calls, and one per pool.
 * A pool's is kept here, since a caller may drop its buffer without a word. The
 * next pool at that address takes it over.
 *
 * A child's pools must be whole. So a fork shuts a gate, at which new calls
 * wait, and then passes through each mutex to let the calls under way end. It
 * cannot hold them all instead: hooks may nest them in any order.
 *
 * A thread at the gate may hold a lock of the program's that the fork needs. So
 * it waits only so long, and then opens the gate. A child that gets a pool in
 * the middle of a call stops if it uses that pool.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "../internal/call.h"

#define BUCKETS 256
#define SHELF_MUTEXES 63
#define PATIENCE_SECONDS 1

struct shelf {
	struct shelf *next;
	struct mutex mutexes[SHELF_MUTEXES];
};

struct mutex tlsf_default_mutex = { .mutex = PTHREAD_MUTEX_INITIALIZER };
pthread_mutex_t tlsf_debug_mutex = PTHREAD_MUTEX_INITIALIZER;
uintptr_t tlsf_forking_thread;

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t gate_holder;

/* Guards all that follows. A mutex is counted once it is ready. */
static struct mutex shelves_mutex = { .mutex = PTHREAD_MUTEX_INITIALIZER };
static struct shelf first_shelf, *last_shelf = &first_shelf;
static struct mutex *buckets[BUCKETS], *spares;
static size_t mutex_count;

static int mutex_init(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;
	int error;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	error = pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
	return error;
}

/* Calls @visit for each mutex until it returns true, and says if it did. */
static bool any_mutex(bool (*visit)(struct mutex *mutex))
{
	size_t count = __atomic_load_n(&mutex_count, __ATOMIC_SEQ_CST);
	struct shelf *shelf = &first_shelf;

	for (size_t i = 0; i < count; i++) {
		if (i && !(i % SHELF_MUTEXES))
			shelf = shelf->next;
		if (visit(&shelf->mutexes[i % SHELF_MUTEXES]))
			return true;
	}
	return visit(&tlsf_default_mutex) || visit(&shelves_mutex);
}

/* A pool's mutex */

/* The link that leads to @pool's mutex, or else ends its bucket. */
static struct mutex **link_for(const struct pool *pool)
{
	struct mutex **link = &buckets[seal_mix(0, (uintptr_t)pool) % BUCKETS];

	while (*link && (*link)->pool != pool)
		link = &(*link)->next;
	return link;
}

static bool shelf_add(void)
{
	int saved_errno = errno;
	struct shelf *shelf = mmap(NULL, sizeof(*shelf), PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	errno = saved_errno;
	if (shelf == MAP_FAILED)
		return false;
	last_shelf->next = shelf;
	last_shelf = shelf;
	return true;
}

static struct mutex *mutex_take(void)
{
	size_t place = mutex_count % SHELF_MUTEXES;
	struct mutex *mutex = spares;

	if (mutex) {
		spares = mutex->next;
		mutex->next = NULL;
		return mutex;
	}
	if (mutex_count && !place && !shelf_add())
		return NULL;
	mutex = &last_shelf->mutexes[place];
	if (mutex_init(&mutex->mutex))
		return NULL;
	__atomic_store_n(&mutex_count, mutex_count + 1, __ATOMIC_SEQ_CST);
	return mutex;
}

/* One that has a holder is of a pool that was left in the middle of a call. */
static struct mutex *mutex_for(const struct pool *pool)
{
	unsigned long locked = mutex_lock(&shelves_mutex);
	struct mutex **link, *mutex;

	link = link_for(pool);
	if (!*link)
		*link = mutex_take();
	mutex = *link;
	if (mutex) {
		mutex->pool = pool;
		if (mutex->holder)
			mutex_init(&mutex->mutex);
		__atomic_store_n(&mutex->holder, 0, __ATOMIC_RELAXED);
	}
	mutex_unlock(&shelves_mutex, locked);
	return mutex;
}

void tlsf_mutex_forget(const struct pool *pool)
{
	unsigned long locked = mutex_lock(&shelves_mutex);
	struct mutex **link, *spare;

	link = link_for(pool);
	spare = *link;
	if (spare) {
		*link = spare->next;
		spare->next = spares;
		spares = spare;
	}
	mutex_unlock(&shelves_mutex, locked);
}

static unsigned long pool_mutex_lock(void *mutex)
{
	return mutex_lock(mutex);
}

static void pool_mutex_unlock(void *mutex, unsigned long locked)
{
	mutex_unlock(mutex, locked);
}

EXPORT int tlsf_pool_set_mutex(void *pool)
{
	struct mutex *mutex =
		tlsf_hooks_edit(pool) ? mutex_for(pool_of(pool)) : NULL;

	if (!mutex)
		return -1;
	return tlsf_pool_set_lock(pool, pool_mutex_lock, pool_mutex_unlock,
				  mutex);
}

/* Forks */

static bool is_held_here(struct mutex *mutex)
{
	return __atomic_load_n(&mutex->holder, __ATOMIC_RELAXED) ==
	       this_thread();
}

static void wait_at_gate(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += PATIENCE_SECONDS;
	if (pthread_mutex_timedlock(&gate, &until))
		__atomic_store_n(&tlsf_forking_thread, 0, __ATOMIC_SEQ_CST);
	else
		pthread_mutex_unlock(&gate);
}

/* A call from inside another goes on, since the fork waits for that one. */
void tlsf_mutex_mind_forks(struct mutex *mutex)
{
	if (mutex->holder) {
		tlsf_report("this pool was in use by another thread at a fork");
		abort();
	}
	while (forking_thread() && forking_thread() != this_thread() &&
	       !any_mutex(is_held_here)) {
		pthread_mutex_unlock(&mutex->mutex);
		wait_at_gate();
		pthread_mutex_lock(&mutex->mutex);
	}
}

static bool pass_through(struct mutex *mutex)
{
	pthread_mutex_lock(&mutex->mutex);
	pthread_mutex_unlock(&mutex->mutex);
	return false;
}

/* From inside a call a wait would never end, so the child takes its chance. */
static void fork_prepare(void)
{
	if (!is_only_thread() && !any_mutex(is_held_here)) {
		pthread_mutex_lock(&gate);
		__atomic_store_n(&gate_holder, this_thread(), __ATOMIC_RELAXED);
		__atomic_store_n(&tlsf_forking_thread, this_thread(),
				 __ATOMIC_SEQ_CST);
		any_mutex(pass_through);
	}
	debug_lock();
}

static void fork_parent(void)
{
	debug_unlock();
	if (__atomic_load_n(&gate_holder, __ATOMIC_RELAXED) != this_thread())
		return;
	__atomic_store_n(&gate_holder, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&tlsf_forking_thread, 0, __ATOMIC_SEQ_CST);
	pthread_mutex_unlock(&gate);
}

/* A mutex names its owner by a thread id that the child does not have. */
static bool mutex_reset(struct mutex *mutex)
{
	if (is_held_here(mutex))
		mutex->holder = 0;
	mutex_init(&mutex->mutex);
	return false;
}

static void fork_child(void)
{
	debug_unlock();
	any_mutex(mutex_reset);
	tlsf_forking_thread = 0;
	gate_holder = 0;
	mutex_init(&gate);
}

/* Early, to precede constructors that start threads in a static link. */
__attribute__((constructor(101))) static void default_mutex_init(void)
{
	any_mutex(mutex_reset);
	mutex_init(&gate);
	pthread_atfork(fork_prepare, fork_parent, fork_child);
}
