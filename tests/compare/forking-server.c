// SPDX-License-Identifier: MIT
/*
 * Stands in for a server with one worker, which touches 32 MiB and uses 20 ms
 * of CPU time. The file "up" exists from when the worker has done so, or has
 * ended, until SIGTERM.
 *
 *   forking-server MASTER WORKER [WORD]
 *
 * MASTER is ignore, nocldwait, waitpid or waitid: how it treats SIGCHLD.
 * WORKER is what the worker goes on to do; see act(). With a WORD, it does so
 * only if LD_PRELOAD holds that word, and otherwise stays.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TOUCHED_BYTES (32 << 20)
#define BUSY_CLOCKS (CLOCKS_PER_SEC / 50)

static sigjmp_buf recovery;
/* The worker closes its end when it has settled, or by ending. */
static int settled[2];

static void fault(void)
{
	*(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0) = 1;
}

static void recover(int number)
{
	siglongjmp(recovery, number);
}

static void raise_again(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

/* As a virtual machine does. It aborts if it finds another's handler. */
static void survive_fault(void)
{
	struct sigaction action = { .sa_handler = recover }, old;

	if (sigaction(SIGSEGV, &action, &old) || old.sa_handler != SIG_DFL ||
	    signal(SIGBUS, SIG_DFL) != SIG_DFL)
		abort();
	if (!sigsetjmp(recovery, 1))
		fault();
}

static void *stay(void *unused)
{
	close(settled[1]);
	pause();
	return unused;
}

static void *outlive(void *first_thread)
{
	pthread_join(*(pthread_t *)first_thread, NULL);
	return stay(NULL);
}

static void act(const char *deed)
{
	static pthread_t first_thread, second_thread;
	sigset_t all;

	sigfillset(&all);
	if (!strcmp(deed, "exit"))
		_exit(EXIT_SUCCESS);
	if (!strcmp(deed, "abort"))
		abort();
	if (!strcmp(deed, "survive"))
		survive_fault();
	if (!strcmp(deed, "handle-and-fault"))
		signal(SIGSEGV, raise_again);
	if (!strcmp(deed, "block-and-fault"))
		sigprocmask(SIG_BLOCK, &all, NULL);
	if (strstr(deed, "fault"))
		fault();
	if (!strcmp(deed, "pthread_exit")) {
		first_thread = pthread_self();
		pthread_create(&second_thread, NULL, outlive, &first_thread);
		pthread_exit(NULL);
	}
}

static _Noreturn void work(const char *deed)
{
	if (mmap(NULL, TOUCHED_BYTES, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		 0) == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	while (clock() < BUSY_CLOCKS)
		;
	act(deed);
	stay(NULL);
	_exit(EXIT_SUCCESS);
}

static void reap(const char *master, pid_t worker)
{
	siginfo_t info;

	if (!strcmp(master, "waitid"))
		waitid(P_PID, worker, &info, WEXITED);
	else
		waitpid(worker, NULL, 0);
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = SIG_DFL };
	const char *preload = getenv("LD_PRELOAD"), *deed;
	sigset_t terminate;
	pid_t worker;
	char byte;

	if (argc < 3 || pipe(settled))
		return EXIT_FAILURE;
	deed = argc == 3 || (preload && strstr(preload, argv[3])) ? argv[2] :
								    "stay";
	if (!strcmp(argv[1], "ignore"))
		action.sa_handler = SIG_IGN;
	if (!strcmp(argv[1], "nocldwait"))
		action.sa_flags = SA_NOCLDWAIT;
	sigaction(SIGCHLD, &action, NULL);
	worker = fork();
	if (!worker)
		work(deed);

	sigemptyset(&terminate);
	sigaddset(&terminate, SIGTERM);
	sigprocmask(SIG_BLOCK, &terminate, NULL);
	close(settled[1]);
	if (read(settled[0], &byte, 1))
		err(EXIT_FAILURE, "read");
	/* A process closes its files a moment before it is gone. */
	if (!strcmp(deed, "exit"))
		reap(argv[1], worker);
	close(creat("up", 0600));
	sigwaitinfo(&terminate, NULL);
	unlink("up");
	/* Even with no status to give, this waits until the worker ends. */
	reap(argv[1], worker);
	return EXIT_SUCCESS;
}
