// SPDX-License-Identifier: MIT
/* Pools shared among threads: the locks, deferred frees and fork. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "../support/random.h"
#include "pages.h"

#define THREADS 4
#define ROUNDS 10000
#define HIGH_PRIORITY 10

/* Blocks change hands here. Each starts with its size, then is stamped. */
static _Atomic(size_t *) exchange[64];
static atomic_int errors;
static atomic_bool keep_going;
static void *pool; /* NULL for the calls that take no pool. */
static char buffers[2][MIB];

static size_t *block_resize(size_t *block, size_t size)
{
	block = pool ? realloc_ex(block, HEADER + size, pool) :
		       tlsf_realloc(block, HEADER + size);
	if (!block)
		abort();
	return block;
}

static size_t *block_fill(size_t *block, size_t size)
{
	*block = size;
	stamp(block + 1, size, (uint8_t)size);
	return block;
}

static void block_verify(const size_t *block, size_t most)
{
	errors += !is_stamped(block + 1, most < *block ? most : *block,
			      (uint8_t)*block);
}

static void block_free(size_t *block)
{
	if (block)
		block_verify(block, SIZE_MAX);
	if (pool)
		free_ex(block, pool);
	else
		tlsf_free(block);
}

static void *churn(void *seed)
{
	uint64_t state = (uintptr_t)seed;

	for (int round = 0; round < ROUNDS || keep_going; round++) {
		size_t slot = random_below(&state, COUNT(exchange));
		size_t size = random_size(&state, 0, 10);
		size_t *old = atomic_exchange(&exchange[slot], NULL);
		size_t *block = block_resize(old, size);

		if (old)
			block_verify(block, size);
		block_fill(block, size);
		slot = random_below(&state, COUNT(exchange));
		block_free(atomic_exchange(&exchange[slot], block));
	}
	return NULL;
}

/* Runs @meanwhile, if any, while THREADS threads run @work. */
static void with_threads(void *(*work)(void *), void (*meanwhile)(void))
{
	pthread_t threads[THREADS];

	errors = 0;
	keep_going = meanwhile != NULL;
	for (uintptr_t i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, work, (void *)i));
	if (meanwhile)
		meanwhile();
	keep_going = false;
	for (size_t i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));
	for (size_t i = 0; i < COUNT(exchange); i++)
		block_free(atomic_exchange(&exchange[i], NULL));
	require(!errors);
}

static void require_empty(void *handle)
{
	require(is_intact(handle) && !stats_of(handle).blocks);
}

static void test_no_default(void)
{
	with_threads(churn, NULL);
}

static void switch_defaults(void)
{
	for (int i = 0; i < ROUNDS; i++)
		tlsf_pool_set_default(i % 3 < 2 ? buffers[i % 3] : NULL);
}

static void test_changing_default(void)
{
	require(init_memory_pool(MIB, buffers[0]) != REFUSED);
	require(init_memory_pool(MIB, buffers[1]) != REFUSED);
	with_threads(churn, switch_defaults);
	require_empty(buffers[0]);
	require_empty(buffers[1]);
}

static void inspect_and_trim(void)
{
	for (int i = 0; i < 200; i++) {
		struct tlsf_stats stats = stats_of(pool);

		errors += stats.used + stats.free != stats.capacity;
		errors += !is_intact(pool);
		tlsf_pool_trim(pool);
	}
}

static void test_pool_mutex(void)
{
	pool = tlsf_pool_create(1, 0, TLSF_POOL_THREAD_SAFE);
	with_threads(churn, inspect_and_trim);
	require_empty(pool);
	destroy_memory_pool(pool);
	pool = NULL;
}

static void allocate_and_check(void)
{
	void *block = tlsf_malloc(100);

	require(block);
	tlsf_free(block);
	require(is_intact(tlsf_pool_set_default(NULL)));
}

static void fork_repeatedly(void)
{
	for (int i = 0; i < 40; i++)
		in_child(allocate_and_check);
}

static void test_fork(void)
{
	require(init_memory_pool(MIB, buffers[0]) != REFUSED);
	with_threads(churn, fork_repeatedly);
	require_empty(buffers[0]);
}

static void use_the_pool(void)
{
	require(is_intact(pool) && malloc_ex(100, pool));
}

static void fork_and_use_the_pool(void)
{
	for (int i = 0; i < 40; i++)
		in_child(use_the_pool);
}

/* After many others, so that its mutex is not among the first. */
static void test_fork_with_mutex(void)
{
	for (size_t at = 0; at < MIB; at += 8 * KIB) {
		tlsf_pool_init(buffers[1] + at, 8 * KIB);
		require(!tlsf_pool_set_mutex(buffers[1] + at));
	}
	pool = buffers[0];
	tlsf_pool_init(pool, MIB);
	require(!tlsf_pool_set_mutex(pool));
	with_threads(churn, fork_and_use_the_pool);
	require_empty(pool);
	pool = NULL;
}

/* Takes a second pool's lock under the first's. */
static void *inner_pool;

static int allocate_meanwhile(void *ptr, size_t size, int used, void *context)
{
	(void)ptr;
	(void)used;
	(void)context;
	free_ex(malloc_ex(size % 100, inner_pool), inner_pool);
	return 0;
}

static void *nest_locks(void *unused)
{
	while (keep_going)
		tlsf_pool_walk(pool, allocate_meanwhile, NULL);
	return unused;
}

static void do_nothing(void)
{
}

static int fork_meanwhile(void *ptr, size_t size, int used, void *context)
{
	(void)ptr;
	(void)size;
	(void)used;
	(void)context;
	in_child(do_nothing);
	return 1;
}

static void fork_under_the_lock(void)
{
	tlsf_pool_walk(pool, fork_meanwhile, NULL);
	for (int i = 0; i < 3; i++)
		in_child(use_the_pool);
}

static void test_fork_with_nested_locks(void)
{
	void *pools[] = { tlsf_pool_create(0, 0, TLSF_POOL_THREAD_SAFE),
			  tlsf_pool_create(0, 0, TLSF_POOL_THREAD_SAFE) };

	for (int outer = 0; outer < 2; outer++) {
		pool = pools[outer];
		inner_pool = pools[!outer];
		with_threads(nest_locks, fork_under_the_lock);
	}
	destroy_memory_pool(pools[0]);
	destroy_memory_pool(pools[1]);
	pool = NULL;
}

static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int arrived;

static int take_programs_lock(void *ptr, size_t size, int used, void *context)
{
	(void)ptr;
	(void)size;
	(void)used;
	(void)context;
	arrived++;
	pthread_mutex_lock(&programs_lock);
	pthread_mutex_unlock(&programs_lock);
	return 1;
}

static void *walk_for_the_lock(void *unused)
{
	tlsf_pool_walk(pool, take_programs_lock, NULL);
	return unused;
}

/* By then the fork waits for the walk, which waits for this thread. */
static void *allocate_under_the_lock(void *unused)
{
	pthread_mutex_lock(&programs_lock);
	arrived++;
	usleep(200000);
	tlsf_free(tlsf_malloc(1));
	pthread_mutex_unlock(&programs_lock);
	return unused;
}

static void fork_into_a_circle(void)
{
	void *(*works[])(void *) = { allocate_under_the_lock,
				     walk_for_the_lock };
	pthread_t threads[2];

	pool = tlsf_pool_create(0, 0, TLSF_POOL_THREAD_SAFE);
	for (int i = 0; i < 2; i++) {
		require(!pthread_create(&threads[i], NULL, works[i], NULL));
		while (arrived == i)
			sched_yield();
	}
	in_child(use_the_pool);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static void test_fork_with_programs_lock(void)
{
	in_child(fork_into_a_circle);
}

static void *stay_in_a_walk(void *unused)
{
	tlsf_pool_walk(buffers[0], take_programs_lock, NULL);
	return unused;
}

/* A fork from a hook cannot wait for the other thread. */
static int fork_and_expect_a_stop(void *ptr, size_t size, int used,
				  void *statuses)
{
	(void)ptr;
	(void)size;
	(void)used;
	fflush(stdout);
	for (int anew = 0; anew < 2; anew++) {
		pid_t child = fork();

		if (!child) {
			close(STDERR_FILENO);
			if (anew) {
				tlsf_pool_init(buffers[0], MIB);
				tlsf_pool_set_mutex(buffers[0]);
			}
			exit(!malloc_ex(1, buffers[0]));
		}
		waitpid(child, (int *)statuses + anew, 0);
	}
	return 1;
}

static void test_pool_lost_in_fork(void)
{
	void *other = tlsf_pool_create(0, 0, TLSF_POOL_THREAD_SAFE);
	int statuses[2] = { -1, -1 };
	pthread_t thread;

	tlsf_pool_init(buffers[0], MIB);
	require(other && !tlsf_pool_set_mutex(buffers[0]));
	pthread_mutex_lock(&programs_lock);
	require(!pthread_create(&thread, NULL, stay_in_a_walk, NULL));
	while (!arrived)
		sched_yield();
	tlsf_pool_walk(other, fork_and_expect_a_stop, statuses);
	pthread_mutex_unlock(&programs_lock);
	pthread_join(thread, NULL);
	destroy_memory_pool(other);
	require(WIFSIGNALED(statuses[0]) && WTERMSIG(statuses[0]) == SIGABRT);
	require(!statuses[1]);
}

static void *defer_frees(void *unused)
{
	(void)unused;
	for (size_t slot = 0; keep_going; slot = (slot + 1) % COUNT(exchange)) {
		size_t *block = atomic_exchange(&exchange[slot], NULL);

		if (block)
			block_verify(block, SIZE_MAX);
		tlsf_pool_free_deferred(pool, block);
	}
	return NULL;
}

static void produce(void)
{
	uint64_t state = 0;

	for (size_t round = 0; round < 20 * ROUNDS; round++) {
		size_t size = random_size(&state, 0, 7);
		size_t *block = block_fill(block_resize(NULL, size), size);

		block_free(atomic_exchange(&exchange[round % COUNT(exchange)],
					   block));
	}
}

static void test_deferred(void)
{
	pool = buffers[0];
	require(tlsf_pool_init(pool, MIB) != REFUSED);
	with_threads(defer_frees, produce);
	tlsf_pool_reclaim(pool, SIZE_MAX);
	require_empty(pool);
	pool = NULL;
}

/* Priority inheritance */

static pthread_t waiter;

static void *allocate_once(void *unused)
{
	(void)unused;
	block_free(block_fill(block_resize(NULL, 1), 1));
	return NULL;
}

static int start_urgent(void *(*work)(void *))
{
	struct sched_param urgent = { .sched_priority = HIGH_PRIORITY };
	pthread_attr_t attributes;
	int error;

	pthread_attr_init(&attributes);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &urgent);
	error = pthread_create(&waiter, &attributes, work, NULL);
	pthread_attr_destroy(&attributes);
	return error;
}

/* The 18th field of stat, which is -1 - priority for a real-time thread. */
static long effective_priority(void)
{
	FILE *stat = fopen("/proc/thread-self/stat", "r");
	char line[1024];
	char *field;

	require(stat && fgets(line, sizeof(line), stat) && !fclose(stat));
	field = strrchr(line, ')');
	for (int number = 2; number < 18; number++)
		field = strchr(field + 1, ' ');
	return -1 - strtol(field, NULL, 10);
}

/* A grow hook runs under the lock, so this one can watch a thread wait. */
static void *await_boost(size_t *size, void *boosted)
{
	(void)size;
	require(effective_priority() < 0 && !start_urgent(allocate_once));
	for (int i = 0; i < 20000 && effective_priority() < 0; i++)
		usleep(1000);
	*(bool *)boosted = effective_priority() == HIGH_PRIORITY;
	return NULL;
}

static void require_inheritance(void)
{
	bool boosted = false;

	require(!tlsf_pool_set_grow(buffers[0], await_boost, &boosted));
	require(!(pool ? malloc_ex(MIB, pool) : tlsf_malloc(MIB)));
	require(!pthread_join(waiter, NULL));
	require(boosted && effective_priority() < 0);
}

static void test_default_inherits(void)
{
	require(init_memory_pool(MIB, buffers[0]) != REFUSED);
	require_inheritance();
	in_child(require_inheritance);
}

static void test_pool_inherits(void)
{
	pool = buffers[0];
	require(tlsf_pool_init(pool, MIB) != REFUSED);
	require(!tlsf_pool_set_mutex(pool));
	require_inheritance();
}

static void run_real_time(const char *name, void (*test)(void))
{
	if (start_urgent(allocate_once) == EPERM) {
		tap_skip(name, "SCHED_FIFO needs privilege");
		return;
	}
	pthread_join(waiter, NULL);
	tap_run(name, test);
}

int main(void)
{
	tap_run("threads race to use no default", test_no_default);
	tap_run("the default changes under them", test_changing_default);
	tap_run("a growing pool with a mutex", test_pool_mutex);
	tap_run("a child of a busy parent can allocate", test_fork);
	tap_run("also from a pool with a mutex", test_fork_with_mutex);
	tap_run("a fork gets past nested locks", test_fork_with_nested_locks);
	tap_run("and past the program's own", test_fork_with_programs_lock);
	tap_run("a child stops at a pool that was in use, unless made anew",
		test_pool_lost_in_fork);
	tap_run("threads free the blocks of an unlocked pool", test_deferred);
	run_real_time("the default lock inherits priority, also after fork",
		      test_default_inherits);
	run_real_time("a pool's mutex inherits priority", test_pool_inherits);
	return tap_done();
}
