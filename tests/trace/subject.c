// SPDX-License-Identifier: MIT
/* Programs to record: `subject SCENARIO [ARGUMENT]`. None uses stdio. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tlsf.h>
#include <unistd.h>

#include "../support/random.h"

#define THREADS 4
#define THREAD_ROUNDS 10000
/* More calls than the ring holds. */
#define LONG_RUN 100000

static _Alignas(4096) char buffers[2][65536];
static const char *argument;
static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2;

static void expect(bool condition)
{
	if (!condition)
		abort();
}

static void churn(size_t size, unsigned int rounds)
{
	while (rounds--)
		free(malloc(size));
}

static void await_children(void)
{
	while (wait(NULL) > 0)
		continue;
}

static void family(void)
{
	void *first = malloc(10), *second = calloc(3, 7), *aligned;

	first = realloc(first, 5000);
	free(second);
	free(NULL);
	expect(!posix_memalign(&aligned, 64, 100));
	free(aligned);
	free(aligned_alloc(128, 256));
	free(memalign(32, 1));
	errno = 0;
	expect(!malloc(too_much) && errno == ENOMEM);
	expect(!calloc(too_much, 4));
	/* NOLINTBEGIN(clang-analyzer-*): these edges are the point. */
	expect(!realloc(first, too_much));
	free(calloc(0, 8));
	errno = EDOM;
	first = reallocarray(first, 6, 100);
	expect(errno == EDOM);
	expect(!realloc(first, 0));
	/* NOLINTEND(clang-analyzer-*) */
	kept = realloc(NULL, 30);
}

static void pools(void)
{
	void *one = buffers[0], *two = buffers[1], *early, *block;

	early = tlsf_malloc(11);
	init_memory_pool(40000, one);
	tlsf_pool_init(two, 50000);
	tlsf_pool_set_mutex(two);
	block = realloc_ex(malloc_ex(100, one), 200, one);
	free_ex(block, one);
	free_ex(calloc_ex(2, 150, two), two);
	block = realloc_aligned_ex(memalign_ex(64, 10, two), 256, 20, two);
	tlsf_pool_free_deferred(two, block);
	tlsf_pool_reclaim(two, 5);
	expect(!malloc_ex(60000, two));

	/* Default blocks go back to the pool that they came from. */
	block = tlsf_calloc(4, 10);
	tlsf_pool_set_default(two);
	tlsf_free(tlsf_realloc(NULL, 33));
	tlsf_free(block);
	tlsf_free(tlsf_realloc(early, 12));

	malloc_ex(150, one);
	init_memory_pool(40000, one);
	malloc_ex(160, one);
	/* It goes on serving, whereas a pool that maps its memory ends. */
	destroy_memory_pool(one);
	tlsf_malloc(1);
	tlsf_pool_set_default(tlsf_pool_create(70000, 0, 0));
	tlsf_malloc(2);
	block = tlsf_pool_set_default(NULL);
	tlsf_pool_set_default(block);
	destroy_memory_pool(block);
	tlsf_malloc(3);
}

static void family_tree(void)
{
	void *inherited = malloc(1000);

	if (!fork()) {
		free(inherited);
		kept = malloc(200);
		/* This one runs no fork handlers. */
		if (!_Fork())
			kept = malloc(3000);
		await_children();
		_exit(0);
	}
	await_children();
	free(inherited);
	if (!fork())
		execl("/proc/self/exe", "subject", "ends-by", "_exit", NULL);
	await_children();
}

/* The child allocates only after its parent has gone on, and ended. */
static void daemon_child(void)
{
	int parent_alive[2];
	char byte;

	expect(!pipe(parent_alive));
	kept = malloc(1);
	if (!fork()) {
		close(parent_alive[1]);
		expect(!read(parent_alive[0], &byte, 1));
	} else {
		churn(500, 1);
		return;
	}
	churn(20, 1);
}

/* Each makes more calls than the one before. */
static void many_children(void)
{
	for (unsigned int i = 1; i <= 13; i++) {
		if (!fork()) {
			churn(8, i);
			_exit(0);
		}
		await_children();
	}
}

static void everything(void)
{
	family();
	pools();
	family_tree();
	churn(7, 1);
}

static void ends_by(void)
{
	kept = malloc(4242);
	if (!strcmp(argument, "_exit"))
		_exit(3);
	kill(getpid(), SIGKILL);
}

static void *resize_in_pool(void *pool)
{
	for (int i = 0; i < THREAD_ROUNDS; i++)
		free_ex(realloc_ex(malloc_ex(24, pool), 1000, pool), pool);
	return NULL;
}

/* In one small pool, each address is reused at once by another thread. */
static void threads(void)
{
	pthread_t thread[THREADS];

	tlsf_pool_init(buffers, sizeof(buffers));
	tlsf_pool_set_mutex(buffers);
	for (int i = 0; i < THREADS; i++)
		expect(!pthread_create(&thread[i], NULL, resize_in_pool,
				       buffers));
	for (int i = 0; i < THREADS; i++)
		pthread_join(thread[i], NULL);
}

/* A process that does nothing but allocate mostly dies holding the ring. */
static void kills_children(void)
{
	int started[2];
	char byte;

	expect(!pipe(started));
	for (int i = 0; i < 10; i++) {
		pid_t child = fork();

		expect(child >= 0);
		if (!child) {
			expect(write(started[1], "", 1) == 1);
			churn(8, LONG_RUN);
			_exit(0);
		}
		expect(read(started[0], &byte, 1) == 1);
		usleep(200);
		kill(child, SIGKILL);
		await_children();
	}
	churn(777, LONG_RUN);
}

static void sheds_everything(void)
{
	clearenv();
	closefrom(0);
	churn(55, LONG_RUN);
}

static void kills_recorder(void)
{
	kill(getppid(), SIGKILL);
	churn(8, LONG_RUN);
	expect(write(STDOUT_FILENO, "survived\n", 9) == 9);
}

/* Exits with 1 if a pool of the given size is too small. */
static void workload(void)
{
	size_t size = strtoul(argument, NULL, 10);
	void *pool = memalign(64, size), *blocks[200] = { 0 };
	uint64_t seed = 1;

	expect(init_memory_pool(size, pool) != (size_t)-1);
	tlsf_pool_set_mutex(pool);
	for (int i = 0; i < 5000; i++) {
		uint32_t slot = random_below(&seed, 200);
		size_t bytes = random_size(&seed, 3, 12);

		if (slot % 4 == 0) {
			blocks[slot] = realloc_ex(blocks[slot], bytes, pool);
		} else if (slot % 4 == 1) {
			tlsf_free(blocks[slot]);
			blocks[slot] = tlsf_malloc(bytes);
		} else {
			free_ex(blocks[slot], pool);
			blocks[slot] = memalign_ex(16 << slot % 3, bytes, pool);
		}
		if (!blocks[slot])
			exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "daemon", daemon_child },
		{ "ends-by", ends_by },
		{ "everything", everything },
		{ "kills-children", kills_children },
		{ "kills-recorder", kills_recorder },
		{ "many-children", many_children },
		{ "sheds-everything", sheds_everything },
		{ "threads", threads },
		{ "workload", workload },
	};

	expect(argc > 1);
	argument = argv[argc - 1];
	for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++)
		if (!strcmp(argv[1], scenarios[i].name))
			scenarios[i].run();
	return EXIT_SUCCESS;
}
