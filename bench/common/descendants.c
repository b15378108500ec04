// SPDX-License-Identifier: MIT
/* Finds our descendants in /proc, to measure, signal and reap them. */
#include "descendants.h"

#include <dirent.h>
#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc.h"

#define DYING_TIME_US 500

struct process {
	pid_t pid;
	pid_t parent;
};

static struct usage usage_from(const struct rusage *used)
{
	const struct timeval *user = &used->ru_utime, *kernel = &used->ru_stime;

	return (struct usage){
		.cpu_seconds = (double)(user->tv_sec + kernel->tv_sec) +
			       (double)(user->tv_usec + kernel->tv_usec) / 1e6,
		.page_faults = (double)(used->ru_minflt + used->ru_majflt),
		.peak_bytes = 1024 * (double)used->ru_maxrss,
	};
}

struct usage usage_of_self(void)
{
	struct rusage used;

	getrusage(RUSAGE_SELF, &used);
	return usage_from(&used);
}

void usage_add(struct usage *total, const struct usage *part)
{
	total->cpu_seconds += part->cpu_seconds;
	total->page_faults += part->page_faults;
	total->peak_bytes = fmax(total->peak_bytes, part->peak_bytes);
}

pid_t descendants_reap(int *status, struct usage *usage)
{
	struct rusage used;
	pid_t pid = wait4(-1, status, WNOHANG, &used);

	if (pid > 0)
		*usage = usage_from(&used);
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
	struct usage used;
	pid_t pid;

	while ((pid = descendants_reap(NULL, &used)) >= 0) {
		if (pid) {
			usage_add(total, &used);
			continue;
		}
		any_running = true;
		if (!kill_children())
			break;
		usleep(DYING_TIME_US);
	}
	return any_running;
}

/* Moves the children of @parent among all[found..count) to the front. */
static size_t gather_children(struct process *all, size_t found, size_t count,
			      pid_t parent, pid_t except)
{
	for (size_t i = found; i < count; i++) {
		struct process process = all[i];

		if (process.parent == parent && process.pid != except) {
			all[i] = all[found];
			all[found++] = process;
		}
	}
	return found;
}

/* Parents come before their children. */
static struct process *list_descendants(size_t *found, pid_t except)
{
	size_t count;
	struct process *all = list_processes(&count);

	*found = gather_children(all, 0, count, getpid(), except);
	for (size_t i = 0; i < *found; i++)
		*found =
			gather_children(all, *found, count, all[i].pid, except);
	return all;
}

void descendants_terminate(pid_t group)
{
	size_t count;
	struct process *all = list_descendants(&count, 0);
	bool group_is_told = false;

	for (size_t i = 0; i < count; i++) {
		if (getpgid(all[i].pid) != group)
			kill(all[i].pid, SIGTERM);
		else if (!group_is_told)
			group_is_told = !kill(-group, SIGTERM);
	}
	free(all);
}

struct census descendants_census(pid_t except)
{
	struct census census = { 0 };
	struct process *all = list_descendants(&census.processes, except);

	for (size_t i = 0; i < census.processes; i++) {
		double bytes = (double)second_field(all[i].pid, "statm") *
			       getpagesize();

		census.resident_bytes += bytes;
		census.largest_bytes = fmax(census.largest_bytes, bytes);
	}
	free(all);
	return census;
}
