// SPDX-License-Identifier: MIT
/*
 * Preloaded in front of a contender for its first, untimed run. It reports
 * where each program's malloc really comes from. It also reports each program
 * that is launched, so that one which then never reports is noticed.
 *
 * The exec wrappers may run after vfork(), so they must not allocate.
 */
#include "witness.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "search.h"

/* The largest argument list of execl(), which in practice is written out. */
#define LISTED_ARGUMENTS_MAX 1024

#define LOG_MARGIN (256 << 10)

typedef int exec_function(const char *name, char *const argv[],
			  char *const envp[]);
typedef __typeof__(posix_spawn) spawn_function;

static struct {
	exec_function *execve, *execvpe;
	spawn_function *spawn, *spawnp;
} next;

static char log_path[PATH_MAX];
static const char *own_path = "";

/* A write past RLIMIT_FSIZE would kill the program. Others append meanwhile. */
static bool claim_room(int fd)
{
	struct rlimit limit;
	struct stat log;

	if (getrlimit(RLIMIT_FSIZE, &limit) || fstat(fd, &log) ||
	    (rlim_t)log.st_size + LOG_MARGIN <= limit.rlim_cur)
		return true;
	fchmod(fd, log.st_mode | WITNESS_GAP_MODE);
	return false;
}

void witness_report(enum witness_event event, pid_t pid, const char *program,
		    const char *library)
{
	char head[16];
	struct iovec fields[] = {
		{ head, snprintf(head, sizeof(head), "%c%d", event, pid) + 1 },
		{ (char *)program, strlen(program) + 1 },
		{ (char *)library, strlen(library) + 1 },
	};
	int fd = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return;
	while (claim_room(fd) && writev(fd, fields, 3) < 0 && errno == EINTR)
		;
	close(fd);
}

static const char *malloc_provider(void)
{
	const ElfW(Sym) *symbol = NULL;
	Dl_info info = { .dli_fname = "" };

	dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &info, (void **)&symbol,
		RTLD_DL_SYMENT);
	/* A non-PIE program that takes malloc's address holds a mere stub. */
	if (symbol && symbol->st_shndx == SHN_UNDEF)
		dladdr(dlsym(RTLD_NEXT, "malloc"), &info);
	return info.dli_fname;
}

/* Whether @path leads to the same file in the process that reads our log. */
static bool is_universal(const char *path)
{
	return path[0] == '/' && strncmp(path, "/proc/", strlen("/proc/")) &&
	       strncmp(path, "/dev/fd/", strlen("/dev/fd/"));
}

/*
 * AT_EXECFN is the path that was given to exec. When ld.so is run as a command,
 * the kernel loads no interpreter and knows only of ld.so, which then puts the
 * real program there.
 */
static void find_program(char program[PATH_MAX])
{
	const char *given = (const char *)getauxval(AT_EXECFN);
	char target[PATH_MAX];

	if (!realpath(getauxval(AT_BASE) ? "/proc/self/exe" : given, program))
		snprintf(program, PATH_MAX, "%s", program_invocation_name);
	/* Users know the link: Debian's redis-server is redis-check-rdb. */
	else if (is_universal(given) && realpath(given, target) &&
		 !strcmp(target, program))
		snprintf(program, PATH_MAX, "%s", given);
}

static __attribute__((constructor)) void check_in(void)
{
	const char *path = getenv(WITNESS_VARIABLE);
	static char program[PATH_MAX];
	int saved_errno = errno;
	Dl_info self;

	if (next.execve)
		return;
	next.execve = dlsym(RTLD_NEXT, "execve");
	next.execvpe = dlsym(RTLD_NEXT, "execvpe");
	next.spawn = dlsym(RTLD_NEXT, "posix_spawn");
	next.spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
	if (dladdr(log_path, &self))
		own_path = self.dli_fname;
	snprintf(log_path, sizeof(log_path), "%s", path ? path : "");
	find_program(program);
	witness_report(WITNESS_STARTED, getpid(), program, malloc_provider());
	if (getenv(WITNESS_FATES_VARIABLE))
		fates_watch(program);
	errno = saved_errno;
}

static const char *reason_to_be_left_behind(char *const envp[])
{
	static const char variable[] = "LD_PRELOAD=";
	const char *preload = "";

	if (access(own_path, R_OK))
		return "was started by a user who cannot read the preloaded libraries";
	/* Of several settings, the loader takes the last. */
	for (; envp && *envp; envp++)
		if (!strncmp(*envp, variable, strlen(variable)))
			preload = *envp + strlen(variable);
	if (!*preload)
		return "was started with LD_PRELOAD removed from its environment";
	if (!strstr(preload, own_path))
		return "was started with LD_PRELOAD replaced by another value";
	return "";
}

static void announce(enum witness_event event, pid_t pid, const char *name,
		     bool in_path, char *const envp[])
{
	char found[PATH_MAX], program[PATH_MAX];

	if (in_path && search_program(name, found))
		return;
	if (realpath(in_path ? found : name, program))
		witness_report(event, pid, program,
			       reason_to_be_left_behind(envp));
}

static int watch_exec(const char *name, bool in_path, char *const argv[],
		      char *const envp[])
{
	int error;

	check_in();
	announce(WITNESS_EXEC, getpid(), name, in_path, envp);
	(in_path ? next.execvpe : next.execve)(name, argv, envp);
	error = errno;
	witness_report(WITNESS_EXEC_FAILED, getpid(), "", "");
	errno = error;
	return -1;
}

int execve(const char *path, char *const argv[], char *const envp[])
{
	return watch_exec(path, false, argv, envp);
}

int execv(const char *path, char *const argv[])
{
	return watch_exec(path, false, argv, environ);
}

int execvpe(const char *name, char *const argv[], char *const envp[])
{
	return watch_exec(name, true, argv, envp);
}

int execvp(const char *name, char *const argv[])
{
	return watch_exec(name, true, argv, environ);
}

enum list_form {
	LIST_PLAIN,
	LIST_IN_PATH,
	LIST_WITH_ENVIRONMENT
};

static int watch_exec_list(const char *name, enum list_form form,
			   const char *first, va_list rest)
{
	char *argv[LISTED_ARGUMENTS_MAX] = { (char *)first };

	for (size_t i = 1; argv[i - 1]; i++) {
		if (i == LISTED_ARGUMENTS_MAX) {
			errno = E2BIG;
			return -1;
		}
		argv[i] = va_arg(rest, char *);
	}
	return watch_exec(name, form == LIST_IN_PATH, argv,
			  form == LIST_WITH_ENVIRONMENT ?
				  va_arg(rest, char **) :
				  environ);
}

int execl(const char *path, const char *first, ...)
{
	va_list rest;

	va_start(rest, first);
	watch_exec_list(path, LIST_PLAIN, first, rest);
	va_end(rest);
	return -1;
}

int execlp(const char *name, const char *first, ...)
{
	va_list rest;

	va_start(rest, first);
	watch_exec_list(name, LIST_IN_PATH, first, rest);
	va_end(rest);
	return -1;
}

int execle(const char *path, const char *first, ...)
{
	va_list rest;

	va_start(rest, first);
	watch_exec_list(path, LIST_WITH_ENVIRONMENT, first, rest);
	va_end(rest);
	return -1;
}

static int watch_spawn(pid_t *pid, const char *name, bool in_path,
		       const posix_spawn_file_actions_t *actions,
		       const posix_spawnattr_t *attributes, char *const argv[],
		       char *const envp[])
{
	pid_t child;
	int error;

	check_in();
	error = (in_path ? next.spawnp : next.spawn)(&child, name, actions,
						     attributes, argv, envp);
	if (error)
		return error;
	if (pid)
		*pid = child;
	announce(WITNESS_SPAWNED, child, name, in_path, envp);
	return 0;
}

int posix_spawn(pid_t *pid, const char *path,
		const posix_spawn_file_actions_t *actions,
		const posix_spawnattr_t *attributes, char *const argv[],
		char *const envp[])
{
	return watch_spawn(pid, path, false, actions, attributes, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *name,
		 const posix_spawn_file_actions_t *actions,
		 const posix_spawnattr_t *attributes, char *const argv[],
		 char *const envp[])
{
	return watch_spawn(pid, name, true, actions, attributes, argv, envp);
}
