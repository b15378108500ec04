// SPDX-License-Identifier: MIT
/* Starts threads and children, and asks the kernel about this process. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "process.h"

#ifdef __SANITIZE_THREAD__
#define STACK_SIZE (2 * MIB)
#else
#define STACK_SIZE (128 * KIB)
#endif

struct worker {
	pthread_t thread;
	pthread_barrier_t *start;
	void (*work)(uint64_t seed);
	uint64_t seed;
};

size_t page_size(void)
{
	return sysconf(_SC_PAGESIZE);
}

void *map_table(size_t count, size_t size)
{
	void *table = mmap(NULL, count * size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	expect(table != MAP_FAILED);
	return table;
}

long long status_bytes(const char *field)
{
	int file = open("/proc/self/status", O_RDONLY);
	char text[8192] = "";
	const char *line;

	expect(read(file, text, sizeof(text) - 1) > 0);
	close(file);
	line = strstr(text, field);
	expect(line);
	return strtoll(line + strlen(field) + 1, NULL, 10) * 1024;
}

long long resident(void)
{
	return status_bytes("VmRSS");
}

long thread_faults(void)
{
	struct rusage usage;

	expect(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_minflt + usage.ru_majflt;
}

void limit_address_space(size_t more)
{
	struct rlimit limit;

	expect(!getrlimit(RLIMIT_AS, &limit));
	limit.rlim_cur = status_bytes("VmSize") + more;
	if (setrlimit(RLIMIT_AS, &limit))
		skip("this user's hard limit is too low");
}

pthread_t thread_start(void *(*work)(void *), void *argument)
{
	pthread_t thread;

	expect(!pthread_create(&thread, NULL, work, argument));
	return thread;
}

void *thread_finish(pthread_t thread)
{
	void *result;

	expect(!pthread_join(thread, &result));
	return result;
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;

	pthread_barrier_wait(worker->start);
	worker->work(worker->seed);
	return NULL;
}

pthread_t thread_start_on(void *stack, size_t size, void *(*work)(void *),
			  void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	expect(!pthread_attr_init(&attributes));
	expect(!pthread_attr_setstack(&attributes, stack, size));
	expect(!pthread_create(&thread, &attributes, work, argument));
	pthread_attr_destroy(&attributes);
	return thread;
}

void run_threads(unsigned int count, void (*work)(uint64_t seed))
{
	static atomic_uint seeds;
	struct worker *workers = map_table(count, sizeof(*workers));
	char *stacks = map_table(count, STACK_SIZE);
	pthread_barrier_t start;

	expect(!pthread_barrier_init(&start, NULL, count));
	for (unsigned int i = 0; i < count; i++) {
		workers[i].start = &start;
		workers[i].work = work;
		workers[i].seed = ++seeds;
		workers[i].thread =
			thread_start_on(stacks + i * STACK_SIZE, STACK_SIZE,
					worker_main, &workers[i]);
	}
	for (unsigned int i = 0; i < count; i++)
		thread_finish(workers[i].thread);
	pthread_barrier_destroy(&start);
	munmap(stacks, count * STACK_SIZE);
	munmap(workers, count * sizeof(*workers));
}

void expect_success(pid_t child)
{
	int status;

	expect(child > 0);
	expect(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	if (WIFSIGNALED(status))
		say("a child died of signal %d\n", WTERMSIG(status));
	expect(status == 0);
}

void run_in_child(void (*work)(void))
{
	pid_t child = fork();

	if (!child) {
		work();
		_exit(EXIT_SUCCESS);
	}
	expect_success(child);
}

void run_for_sizes(const size_t *sizes, void (*work)(size_t size))
{
	for (; *sizes; sizes++) {
		pid_t child;

		say("size %zu\n", *sizes);
		child = fork();
		if (!child) {
			work(*sizes);
			_exit(EXIT_SUCCESS);
		}
		expect_success(child);
	}
}
