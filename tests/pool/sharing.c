// SPDX-License-Identifier: MIT
/* A pool in memory that another program maps too. This file is both. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inspect.h"

#define SIZE (1 << 20)

/* Far from where either program has anything, on 32 bits too. */
#define ADDRESS ((void *)0x30000000)

static void *pool_map(int fd)
{
	void *pool = mmap(ADDRESS, SIZE, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0);

	require(pool == ADDRESS);
	return pool;
}

/* The other program gets the pool as its standard input. */
static int other_main(const char *call)
{
	void *pool = pool_map(STDIN_FILENO);

	puts(tlsf_pool_check(pool) ? "not mine" : "intact");
	fflush(stdout);
	if (!strcmp(call, "memalign"))
		return !memalign_ex(256, 100, pool);
	if (!strcmp(call, "realloc"))
		return !realloc_ex((char *)pool + SIZE / 2, 100, pool);
	if (!strcmp(call, "free"))
		free_ex((char *)pool + SIZE / 2, pool);
	return !malloc_ex(100, pool);
}

/* Returns the wait status of the other program, and stores what it says. */
static int share(void (*prepare)(void *pool), const char *call, char said[256])
{
	int fd = memfd_create("pool", 0), ends[2], status;
	void *pool;

	require(!ftruncate(fd, SIZE) && !pipe(ends));
	pool = pool_map(fd);
	require(tlsf_pool_init(pool, SIZE) != REFUSED);
	prepare(pool);
	if (!fork()) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		dup2(fd, STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		dup2(ends[1], STDERR_FILENO);
		execl("/proc/self/exe", "sharing", call, (char *)NULL);
		_exit(127);
	}
	require(wait(&status) > 0 && read(ends[0], said, 255) > 0);
	require(is_intact(pool) && stats_of(pool).blocks >= !status);
	munmap(pool, SIZE);
	return status;
}

static void leave_plain(void *pool)
{
	free_ex(malloc_ex(1, pool), pool);
}

static void test_plain(void)
{
	char said[256] = "";

	require(!share(leave_plain, "malloc", said) &&
		!strcmp(said, "intact\n"));
}

static void give_mutex(void *pool)
{
	require(!tlsf_pool_set_mutex(pool));
}

static void make_checked(void *pool)
{
	require(!tlsf_pool_set_checked(pool));
}

static void defer_a_free(void *pool)
{
	tlsf_pool_free_deferred(pool, malloc_ex(1, pool));
}

static void test_refused(void)
{
	void (*const preparations[])(void *pool) = { give_mutex, make_checked,
						     defer_a_free };
	const char *const calls[] = { "malloc", "memalign", "realloc", "free" };

	for (size_t i = 0; i < COUNT(preparations) * COUNT(calls); i++) {
		char said[256] = "";
		int status = share(preparations[i / COUNT(calls)],
				   calls[i % COUNT(calls)], said);

		require(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
		require(strstr(said, "not mine\ntlsf: the pool at 0x30000000"));
	}
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return other_main(argv[1]);
	tap_run("a plain pool serves another program", test_plain);
	tap_run("one with hooks stops it with a message", test_refused);
	return tap_done();
}
