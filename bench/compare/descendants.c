// SPDX-License-Identifier: MIT
#include "descendants.h"

#include <dirent.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"

#define DYING_TIME_US 500

struct process {
	pid_t pid;
	pid_t parent;
};

static void usage_add(struct usage *total, const struct rusage *used)
{
	double peak_bytes = 1024 * (double)used->ru_maxrss;

	total->cpu_seconds +=
		(double)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
		(double)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) / 1e6;
	total->page_faults += (double)(used->ru_minflt + used->ru_majflt);
	if (peak_bytes > total->peak_bytes)
		total->peak_bytes = peak_bytes;
}

struct usage usage_of_self(void)
{
	struct usage total = { 0 };
	struct rusage used;

	getrusage(RUSAGE_SELF, &used);
	usage_add(&total, &used);
	return total;
}

pid_t descendants_reap(int *status, struct usage *total)
{
	struct rusage used;
	pid_t pid = wait4(-1, status, WNOHANG, &used);

	if (pid > 0)
		usage_add(total, &used);
	return pid;
}

/* The second number in a file of /proc/PID, not counting "PID (name)". */
static long second_field(pid_t pid, const char *file_name)
{
	char text[256];
	const char *field;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/%s", pid, file_name);
	file = fopen(text, "re");
	if (!file)
		return 0;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	field = strrchr(text, ')');
	field = strchr(field ? field + 2 : text, ' ');
	return field ? atol(field) : 0;
}

static struct process *list_processes(size_t *count)
{
	struct process *all = NULL;
	DIR *proc = opendir("/proc");
	const struct dirent *entry;

	if (!proc)
		err(EXIT_FAILURE, "/proc");
	*count = 0;
	while ((entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);

		if (pid <= 0)
			continue;
		all = xreallocarray(all, *count + 1, sizeof(*all));
		all[*count].pid = pid;
		all[(*count)++].parent = (pid_t)second_field(pid, "stat");
	}
	closedir(proc);
	return all;
}

/* Their own children become ours as they die, and go in the next sweep. */
static bool kill_children(void)
{
	size_t count;
	struct process *all = list_processes(&count);
	bool killed = false;

	for (size_t i = 0; i < count; i++)
		if (all[i].parent == getpid() && !kill(all[i].pid, SIGKILL))
			killed = true;
	free(all);
	return killed;
}

bool descendants_kill(struct usage *total)
{
	bool any_running = false;
	pid_t pid;

	while ((pid = descendants_reap(NULL, total)) >= 0) {
		if (pid)
			continue;
		any_running = true;
		if (!kill_children())
			break;
		usleep(DYING_TIME_US);
	}
	return any_running;
}

/* Moves the children of @parent among all[found..count) to the front. */
static size_t gather_children(struct process *all, size_t found, size_t count,
			      pid_t parent)
{
	for (size_t i = found; i < count; i++) {
		struct process process = all[i];

		if (process.parent == parent) {
			all[i] = all[found];
			all[found++] = process;
		}
	}
	return found;
}

double descendants_resident_bytes(void)
{
	size_t count;
	struct process *all = list_processes(&count);
	size_t found = gather_children(all, 0, count, getpid());
	double pages = 0;

	for (size_t i = 0; i < found; i++) {
		pages += (double)second_field(all[i].pid, "statm");
		found = gather_children(all, found, count, all[i].pid);
	}
	free(all);
	return pages * getpagesize();
}
