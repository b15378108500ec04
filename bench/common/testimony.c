// SPDX-License-Identifier: MIT
/* Reads the witness's log: which programs escaped a preload, or crashed. */
#include "testimony.h"

#include <err.h>
#include <gnu/lib-names.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"
#include "environment.h"
#include "locate.h"
#include "obstacle.h"
#include "scratch.h"
#include "text.h"
#include "witness.h"

enum field {
	FIELD_HEAD,
	FIELD_PROGRAM,
	FIELD_LIBRARY,
	FIELD_COUNT
};

struct process {
	pid_t pid;
	bool has_reported;
	char *awaited; /* a program that was launched and has not reported */
	char *reason;
	char *program; /* the last that it was known to start, or NULL */
	struct process *parent;
	bool never_waits, was_waited_for, has_crashed;
	struct process *next;
};

struct hearing {
	struct testimony testimony;
	const char *library;
	void *by_pid; /* for tsearch() */
	struct process *processes;
};

char *testimony_summon(struct list *environment)
{
	char *witness = locate_module("bench/common", "witness.so");
	char *log = scratch_file();

	environment_preload(environment, witness);
	environment_put(environment, xasprintf(WITNESS_VARIABLE "=%s", log));
	free(witness);
	return log;
}

void testimony_ask_fates(struct list *environment)
{
	environment_put(environment, xasprintf(WITNESS_FATES_VARIABLE "=1"));
}

static int by_pid(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static struct process *find_process(struct hearing *hearing, pid_t pid)
{
	struct process key = { .pid = pid, .next = hearing->processes };
	struct process **found = tfind(&key, &hearing->by_pid, by_pid);

	if (found)
		return *found;
	hearing->processes = xcalloc(1, sizeof(key));
	*hearing->processes = key;
	if (!tsearch(hearing->processes, &hearing->by_pid, by_pid))
		err(EXIT_FAILURE, "tsearch");
	return hearing->processes;
}

static void await_program(struct process *process, const char *program,
			  const char *reason)
{
	free(process->awaited);
	free(process->reason);
	process->awaited = program ? xasprintf("%s", program) : NULL;
	process->reason = reason && *reason ? xasprintf("%s", reason) : NULL;
}

static bool is_library(const char *provider, const char *library)
{
	struct stat a, b;

	if (!strchr(library, '/'))
		return !strcmp(basename(provider), library);
	return !stat(provider, &a) && !stat(library, &b) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Takes over @cause, which stands only if the file itself shows no other. */
static void add_missed(struct hearing *hearing, const char *program,
		       char *cause)
{
	char *obstacle = preload_obstacle(program);

	if (obstacle || cause) {
		char *line = xasprintf("%s %s", program,
				       obstacle ? obstacle : cause);

		list_add_once(&hearing->testimony.missed, text_printable(line));
		free(line);
	}
	free(obstacle);
	free(cause);
}

/* With no preload any library will do, but not the program's own malloc. */
static bool is_expected(const struct hearing *hearing, const char *program,
			const char *provider)
{
	char *obstacle;
	bool expected;

	if (hearing->library)
		return is_library(provider, hearing->library);
	if (is_library(provider, LIBC_SO))
		return true;
	obstacle = preload_obstacle(program);
	expected = !obstacle;
	free(obstacle);
	return expected;
}

static void hear_start(struct hearing *hearing, const char *program,
		       const char *provider)
{
	struct testimony *testimony = &hearing->testimony;

	if (!is_expected(hearing, program, provider)) {
		add_missed(hearing, program,
			   xasprintf("takes its malloc from %s", provider));
		return;
	}
	list_add_once(&testimony->served, text_printable(basename(program)));
	list_add_once(&testimony->providers, xasprintf("%s", provider));
}

/* The process and its parent may both report it. */
static void hear_crash(struct hearing *hearing, struct process *process,
		       const char *reporter, int signal_number)
{
	const char *program =
		process->awaited ? process->awaited : process->program;
	char *line;

	if (process->has_crashed)
		return;
	process->has_crashed = true;
	line = xasprintf("%s was killed by signal %d (%s)",
			 basename(program ? program : reporter), signal_number,
			 strsignal(signal_number));
	list_add(&hearing->testimony.crashes, text_printable(line));
	free(line);
}

static void hear(struct hearing *hearing, char *const field[FIELD_COUNT])
{
	const char *program = field[FIELD_PROGRAM];
	int number = atoi(field[FIELD_LIBRARY]);
	struct process *process =
		find_process(hearing, atoi(field[FIELD_HEAD] + 1));

	switch (field[FIELD_HEAD][0]) {
	case WITNESS_STARTED:
		hear_start(hearing, program, field[FIELD_LIBRARY]);
		process->has_reported = true;
		free(process->program);
		process->program = xasprintf("%s", program);
		await_program(process, NULL, NULL);
		break;
	case WITNESS_EXEC_FAILED:
		await_program(process, NULL, NULL);
		break;
	case WITNESS_SPAWNED:
		if (!process->has_reported)
			await_program(process, program, field[FIELD_LIBRARY]);
		break;
	case WITNESS_EXEC:
		await_program(process, program, field[FIELD_LIBRARY]);
		break;
	case WITNESS_CHILD_OF:
		process->parent = find_process(hearing, number);
		break;
	case WITNESS_NO_WAITING:
		process->never_waits = true;
		break;
	case WITNESS_WAITED_FOR:
		process->was_waited_for = true;
		break;
	case WITNESS_CRASHED:
		hear_crash(hearing, process, program, number);
		break;
	}
}

static bool read_record(FILE *log, char *field[FIELD_COUNT],
			size_t size[FIELD_COUNT])
{
	for (int i = 0; i < FIELD_COUNT; i++)
		if (getdelim(&field[i], &size[i], '\0', log) < 0)
			return false;
	return field[FIELD_HEAD][0];
}

/* A silent program with nothing against it was killed before it reported. */
static void explain_silence(struct hearing *hearing, struct process *process)
{
	if (!process->reason && access(process->awaited, F_OK))
		process->reason = xasprintf("never loaded the preload");
	if (!process->reason && is_dynamic_loader(process->awaited))
		process->reason = xasprintf(
			"ran a program that never loaded the preload");
	add_missed(hearing, process->awaited, process->reason);
}

/* Then a silent program may only have been unable to report. */
static bool has_gaps(FILE *log)
{
	static bool has_warned;
	struct stat status;

	if (fstat(fileno(log), &status) || !(status.st_mode & WITNESS_GAP_MODE))
		return false;
	if (!has_warned)
		warnx("some processes have a low limit on file size, so their allocator was not checked");
	has_warned = true;
	return true;
}

struct testimony testimony_read(char *log, const char *library)
{
	struct hearing hearing = { .library = library };
	char *field[FIELD_COUNT] = { NULL };
	size_t size[FIELD_COUNT] = { 0 };
	FILE *file = fopen(log, "re");
	bool is_whole;

	if (!file)
		err(EXIT_FAILURE, "%s", log);
	while (read_record(file, field, size))
		hear(&hearing, field);
	is_whole = !has_gaps(file);
	for (struct process *each = hearing.processes; each;
	     each = each->next) {
		if (each->awaited && is_whole)
			explain_silence(&hearing, each);
		free(each->awaited);
		if (is_whole && each->parent && each->parent->never_waits &&
		    !each->was_waited_for)
			list_add(&hearing.testimony.discarded,
				 xasprintf("%d", each->pid));
		free(each->program);
	}
	tdestroy(hearing.by_pid, free);
	for (int i = 0; i < FIELD_COUNT; i++)
		free(field[i]);
	fclose(file);
	free(log);
	return hearing.testimony;
}

void testimony_clear(struct testimony *testimony)
{
	list_clear(&testimony->served);
	list_clear(&testimony->missed);
	list_clear(&testimony->providers);
	list_clear(&testimony->crashes);
	list_clear(&testimony->discarded);
}
