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
#include <time.h>
#include <unistd.h>

#include "alloc.h"

#define DYING_TIME_US 500
#define LINE_SIZE 512

/* Numbered as in proc(5). */
enum stat_field {
	STAT_PARENT = 4,
	STAT_FIRST_FAULTS = 10,
	STAT_LAST_FAULTS = 13,
	STAT_CHILDREN_USER = 16,
	STAT_CHILDREN_KERNEL = 17,
};

struct process {
	pid_t pid;
	pid_t parent;
};

static struct list *roll;

void descendants_keep_roll(struct list *list)
{
	roll = list;
}

static void enrol(pid_t pid)
{
	if (roll)
		list_add(roll, xasprintf("%d", pid));
}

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

void usage_raise(struct usage *usage, const struct usage *least)
{
	usage->cpu_seconds = fmax(usage->cpu_seconds, least->cpu_seconds);
	usage->page_faults = fmax(usage->page_faults, least->page_faults);
	usage->peak_bytes = fmax(usage->peak_bytes, least->peak_bytes);
}

pid_t descendants_reap(int *status, struct usage *usage)
{
	struct rusage used;
	pid_t pid = wait4(-1, status, WNOHANG, &used);

	if (pid > 0) {
		*usage = usage_from(&used);
		enrol(pid);
	}
	return pid;
}

/* Leaves @stat empty if the process is gone. */
static void read_stat(char stat[LINE_SIZE], pid_t pid)
{
	FILE *file;

	snprintf(stat, LINE_SIZE, "/proc/%d/stat", pid);
	file = fopen(stat, "re");
	stat[file ? fread(stat, 1, LINE_SIZE - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
}

static double stat_field(const char *stat, enum stat_field field)
{
	/* The second field is the name, which may hold anything. */
	const char *at = strrchr(stat, ')');

	for (int i = 2; at && i < (int)field; i++)
		at = strchr(at + 1, ' ');
	return at ? atof(at) : 0;
}

static pid_t parent_of(pid_t pid)
{
	char stat[LINE_SIZE];

	read_stat(stat, pid);
	return (pid_t)stat_field(stat, STAT_PARENT);
}

/* The figure after @key in a status file, or 0. */
static double status_bytes(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char line[LINE_SIZE];
	double bytes = 0;

	if (!file)
		return 0;
	while (!bytes && fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			bytes = 1024 * atof(line + strlen(key));
	fclose(file);
	return bytes;
}

/* Asks each thread, as one that has exited shows no memory, even the first. */
static double memory_bytes(pid_t pid, const char *key)
{
	const struct dirent *thread;
	char path[LINE_SIZE];
	double bytes = 0;
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return 0;
	while (!bytes && (thread = readdir(threads))) {
		if (thread->d_name[0] == '.')
			continue;
		snprintf(path, sizeof(path), "/proc/%d/task/%s/status", pid,
			 thread->d_name);
		bytes = status_bytes(path, key);
	}
	closedir(threads);
	return bytes;
}

/* What it and the children that it has waited for have used so far. */
static struct usage usage_of(pid_t pid)
{
	struct usage usage = { .peak_bytes = memory_bytes(pid, "VmHWM:") };
	char stat[LINE_SIZE];
	struct timespec own;
	clockid_t clock;

	read_stat(stat, pid);
	for (int field = STAT_FIRST_FAULTS; field <= STAT_LAST_FAULTS; field++)
		usage.page_faults += stat_field(stat, field);
	usage.cpu_seconds = (stat_field(stat, STAT_CHILDREN_USER) +
			     stat_field(stat, STAT_CHILDREN_KERNEL)) /
			    (double)sysconf(_SC_CLK_TCK);
	/* Its own time is in that file too, but only in whole ticks. */
	if (!clock_getcpuclockid(pid, &clock) && !clock_gettime(clock, &own))
		usage.cpu_seconds +=
			(double)own.tv_sec + (double)own.tv_nsec / 1e9;
	return usage;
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
		all[(*count)++].parent = parent_of(pid);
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

/* Parents are read first, so a child reaped meanwhile is not counted twice. */
void descendants_add_usage(struct usage *total)
{
	size_t count;
	struct process *all = list_descendants(&count, 0);

	for (size_t i = 0; i < count; i++) {
		struct usage used = usage_of(all[i].pid);

		usage_add(total, &used);
		enrol(all[i].pid);
	}
	free(all);
}

struct census descendants_census(pid_t except)
{
	struct census census = { 0 };
	struct process *all = list_descendants(&census.processes, except);

	for (size_t i = 0; i < census.processes; i++) {
		double bytes = memory_bytes(all[i].pid, "VmRSS:");

		census.resident_bytes += bytes;
		census.largest_bytes = fmax(census.largest_bytes, bytes);
	}
	free(all);
	return census;
}
