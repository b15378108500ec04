// SPDX-License-Identifier: MIT
/* Maps tables, starts threads and asks the system about this process. */
#include "system.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The least that every target allows. Larger stacks would swamp VmPeak. */
#define STACK_SIZE (128 << 10)

void *table_map(size_t size)
{
	void *table = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (table == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map a table of %zu bytes", size);
	return table;
}

void table_unmap(void *table, size_t size)
{
	if (munmap(table, size))
		err(EXIT_FAILURE, "cannot unmap a table");
}

pthread_t thread_start(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	errno = pthread_create(&thread, &attributes, run, argument);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_attr_destroy(&attributes);
	return thread;
}

/* Not with stdio, whose call to malloc would wake an idle allocator. */
uint64_t status_kib(const char *field)
{
	int file = open("/proc/self/status", O_RDONLY);
	char text[8192];
	const char *line;
	ssize_t length;

	length = file < 0 ? -1 : read(file, text, sizeof(text) - 1);
	if (length < 0)
		err(EXIT_FAILURE, "/proc/self/status");
	close(file);
	text[length] = '\0';
	line = strstr(text, field);
	if (!line)
		errx(EXIT_FAILURE, "/proc/self/status lacks %s", field);
	return strtoull(line + strlen(field), NULL, 10);
}

const char *malloc_origin(void)
{
	Dl_info info;

	if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info))
		return "unknown";
	return info.dli_fname;
}
