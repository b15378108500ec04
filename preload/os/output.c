// SPDX-License-Identifier: MIT
/* Writes lines to the first standard error, or to the statistics file. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "caller.h"
#include "system.h"

/* Above the descriptors that shells and programs name by number. */
#define COPY_FD_LEAST 200

static struct stat stderr_at_start;
static int stderr_copy = -1;

static struct {
	char pattern[PATH_MAX];
	size_t folder_length; /* A "%p" in the working folder is only text. */
	bool is_stream;
} file LARGE;

static bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_stderr(int fd)
{
	struct stat now;

	return !fstat(fd, &now) && is_same_file(&now, &stderr_at_start);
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
	if (!stderr_at_start.st_mode)
		fstat(STDERR_FILENO, &stderr_at_start);
	if (!until_exit || stderr_copy >= 0)
		return;
	stderr_copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, COPY_FD_LEAST);
	pthread_atfork(NULL, NULL, close_copy_in_child);
}

/*
 * A closed pipe or a limit on file size raises a signal, which must not end the
 * program over a line of ours. A negative @offset means the current position.
 */
static ssize_t write_unsignalled(int fd, const char *text, size_t length,
				 off_t offset)
{
	sigset_t fatal, before;
	ssize_t written;
	int error;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	written = offset < 0 ? write(fd, text, length) :
			       pwrite(fd, text, length, offset);
	error = errno;
	if (written < 0 && (error == EPIPE || error == EFBIG)) {
		sigdelset(&fatal, error == EPIPE ? SIGXFSZ : SIGPIPE);
		sigtimedwait(&fatal, NULL, &(struct timespec){ 0 });
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = error;
	return written;
}

static bool write_if_stderr(int fd, const char *line)
{
	return is_stderr(fd) &&
	       write_unsignalled(fd, line, strlen(line), -1) > 0;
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

void output_notice(const char *format, ...)
{
	char line[REPORT_WIDTH];
	va_list arguments;

	va_start(arguments, format);
	tlsf_report_format(line, format, arguments);
	va_end(arguments);
	output_to_stderr(line);
}

bool output_is_standard(const char *name)
{
	struct stat named, standard;

	if (stat(name, &named) || !S_ISREG(named.st_mode))
		return false;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!fstat(fd, &standard) && is_same_file(&named, &standard))
			return true;
	}
	return false;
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

bool output_is_stream(void)
{
	return peek(file.is_stream);
}

static const char *line_path(struct output_line *line, pid_t pid)
{
	size_t length = 0;

	for (size_t at = 0; file.pattern[at] && length < PATH_MAX; at++) {
		if (at >= file.folder_length &&
		    !strncmp(&file.pattern[at], "%p", 2)) {
			length +=
				(size_t)sprintf(line->path + length, "%d", pid);
			at++;
		} else {
			line->path[length++] = file.pattern[at];
		}
	}
	line->path[length] = '\0';
	return line->path;
}

/* O_APPEND gives each line a place of its own in a shared file. */
static int line_write(struct output_line *line, const char *padded)
{
	pid_t pid = getpid();
	bool append = pid != line->pid || line->offset < 0;
	int fd = open(line_path(line, pid),
		      O_WRONLY | O_CLOEXEC | O_NOCTTY |
			      (append ? O_CREAT | O_APPEND : 0),
		      0666);
	ssize_t written;
	int error = 0;

	if (fd < 0)
		return errno;
	written = write_unsignalled(fd, padded, LINE_WIDTH,
				    append ? -1 : line->offset);
	if (written != LINE_WIDTH) {
		error = written < 0 ? errno : ENOSPC;
	} else if (append) {
		line->pid = pid;
		line->offset = lseek(fd, 0, SEEK_CUR) - LINE_WIDTH;
		poke(file.is_stream, line->offset < 0);
	}
	close(fd);
	return error;
}

/* A pipe or a terminal cannot be mapped, and is written again only at exit. */
static void line_map(struct output_line *line)
{
	size_t before = (size_t)line->offset % system_page_size();
	int fd = line->offset < 0 ?
			 -1 :
			 open(line->path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	char *pages = mmap(NULL, before + LINE_WIDTH, PROT_READ | PROT_WRITE,
			   MAP_SHARED, fd, line->offset - (off_t)before);

	if (fd >= 0)
		close(fd);
	if (pages == MAP_FAILED)
		return;
	mlock(pages, before + LINE_WIDTH);
	pages[before + LINE_WIDTH - 1] = '\n';
	pages[before] = 't';
	poke(line->mapped, pages + before);
}

void output_unmap(struct output_line *line)
{
	char *mapped = line->mapped;
	size_t before = (uintptr_t)mapped % system_page_size();

	poke(line->mapped, NULL);
	if (mapped)
		munmap(mapped - before, before + LINE_WIDTH);
}

static void text_pad(char text[LINE_WIDTH])
{
	size_t length = 0;

	while (text[length] != '\n')
		length++;
	memset(text + length, ' ', LINE_WIDTH - 1 - length);
	text[LINE_WIDTH - 1] = '\n';
}

/* Opens the file each time, as programs close descriptors they do not know. */
static int line_write_unmapped(struct output_line *line, const char *padded,
			       bool map)
{
	struct caller caller = caller_save();
	int error = line_write(line, padded);

	if (map && !error)
		line_map(line);
	caller_restore(caller);
	return error;
}

/* A second writer leaves it to the first, who looks again if that happened. */
int output_to_file(struct output_line *line, line_format *format, void *context,
		   bool map)
{
	pid_t pid = output_is_mapped(line) ? line->pid : getpid();
	char text[LINE_WIDTH];
	int error = 0;

	__atomic_store_n(&line->wanted, true, __ATOMIC_SEQ_CST);
	for (int tries = 0;
	     tries < 2 && __atomic_load_n(&line->wanted, __ATOMIC_SEQ_CST) &&
	     __atomic_exchange_n(&line->writer, pid, __ATOMIC_SEQ_CST) != pid;
	     tries++) {
		__atomic_store_n(&line->wanted, false, __ATOMIC_SEQ_CST);
		format(text, pid, context);
		text_pad(text);
		if (output_is_mapped(line))
			memcpy(line->mapped, text, LINE_WIDTH);
		else
			error = line_write_unmapped(line, text, map);
		__atomic_store_n(&line->writer, 0, __ATOMIC_SEQ_CST);
	}
	return error;
}
