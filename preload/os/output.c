// SPDX-License-Identifier: MIT
/* Writes lines to the first standard error, or to the statistics file. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "caller.h"

/* Above the descriptors that shells and programs name by number. */
#define COPY_FD_LEAST 200

static struct stat stderr_at_start;
static int stderr_copy = -1;

static struct {
	char pattern[PATH_MAX];
	size_t folder_length; /* A "%p" in the working folder is only text. */
	pid_t pid; /* Whose line is at offset: a child adds its own. */
	off_t offset;
} file LARGE;

static bool is_stderr(int fd)
{
	struct stat now;

	return !fstat(fd, &now) && now.st_dev == stderr_at_start.st_dev &&
	       now.st_ino == stderr_at_start.st_ino;
}

/* A daemon would otherwise hold its parent's pipe open for good. */
static void close_copy_in_child(void)
{
	struct caller caller = caller_save();

	if (is_stderr(stderr_copy))
		close(stderr_copy);
	stderr_copy = -1;
	caller_restore(caller);
}

void output_start(bool until_exit)
{
	fstat(STDERR_FILENO, &stderr_at_start);
	if (!until_exit || stderr_copy >= 0)
		return;
	stderr_copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, COPY_FD_LEAST);
	pthread_atfork(NULL, NULL, close_copy_in_child);
}

static bool write_if_stderr(int fd, const char *line)
{
	return is_stderr(fd) && write(fd, line, strlen(line)) > 0;
}

void output_restore_stderr(void)
{
	if (is_stderr(stderr_copy))
		dup2(stderr_copy, STDERR_FILENO);
	else if (!is_stderr(STDERR_FILENO))
		close(STDERR_FILENO);
}

void output_to_stderr(const char *line)
{
	struct caller caller = caller_save();

	if (!write_if_stderr(STDERR_FILENO, line))
		write_if_stderr(stderr_copy, line);
	caller_restore(caller);
}

/* The name is made absolute, since the program may change folder. */
bool output_set_file(const char *name)
{
	size_t length = 0;

	if (name[0] != '/' && getcwd(file.pattern, PATH_MAX - 1)) {
		length = strlen(file.pattern);
		file.pattern[length++] = '/';
	}
	file.folder_length = length;
	if (strlen(name) >= PATH_MAX - length)
		return false;
	memcpy(file.pattern + length, name, strlen(name) + 1);
	return true;
}

/* Static, to spare small stacks: only one thread writes at a time. */
static const char *file_name(pid_t pid)
{
	static char name[PATH_MAX + 16] LARGE;
	size_t length = 0;

	for (size_t at = 0; file.pattern[at] && length < PATH_MAX; at++) {
		if (at >= file.folder_length &&
		    !strncmp(&file.pattern[at], "%p", 2)) {
			length += (size_t)sprintf(name + length, "%d", pid);
			at++;
		} else {
			name[length++] = file.pattern[at];
		}
	}
	name[length] = '\0';
	return name;
}

/* O_APPEND gives each process a place of its own in a shared file. */
static int file_write(const char *padded)
{
	pid_t pid = getpid();
	bool append = pid != file.pid || file.offset < 0;
	int fd = open(file_name(pid),
		      O_WRONLY | O_CLOEXEC | O_NOCTTY |
			      (append ? O_CREAT | O_APPEND : 0),
		      0666);
	int error = 0;

	if (fd < 0)
		return errno;
	if ((append ? write(fd, padded, LINE_WIDTH) :
		      pwrite(fd, padded, LINE_WIDTH, file.offset)) < 0) {
		error = errno;
	} else if (append) {
		file.pid = pid;
		file.offset = lseek(fd, 0, SEEK_CUR) - LINE_WIDTH;
	}
	close(fd);
	return error;
}

/* Opens the file each time, as programs close descriptors they do not know. */
int output_to_file(const char *line)
{
	static pid_t writer;
	struct caller caller = caller_save();
	char padded[LINE_WIDTH + 1];
	pid_t pid = getpid();
	int error = 0;

	snprintf(padded, sizeof(padded), "%-*.*s\n", LINE_WIDTH - 1,
		 (int)min_size(strcspn(line, "\n"), LINE_WIDTH - 1), line);

	/* By process id, so that a writer lost in a fork does not count. */
	if (__atomic_exchange_n(&writer, pid, __ATOMIC_ACQUIRE) != pid) {
		error = file_write(padded);
		__atomic_store_n(&writer, 0, __ATOMIC_RELEASE);
	}
	caller_restore(caller);
	return error;
}
