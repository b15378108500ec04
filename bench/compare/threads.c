// SPDX-License-Identifier: MIT
/* Reads the records of real-time threads, and merges those that are alike. */
#include "threads.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "latency.h"

/* SCHED_DEADLINE has priority 0, and yet runs ahead of all others. */
static uint32_t precedence(const struct thread_group *group)
{
	return group->sum.priority ? group->sum.priority : UINT32_MAX;
}

static int compare_groups(const void *left, const void *right)
{
	const struct thread_group *a = left, *b = right;

	if (a->is_rest || b->is_rest)
		return a->is_rest - b->is_rest;
	if (precedence(a) != precedence(b))
		return precedence(a) > precedence(b) ? -1 : 1;
	return strcmp(a->sum.name, b->sum.name);
}

struct thread_group *threads_find(const struct thread_groups *groups,
				  const struct thread_group *like)
{
	for (size_t i = 0; i < groups->count; i++)
		if (!compare_groups(&groups->items[i], like))
			return &groups->items[i];
	return NULL;
}

static void add_record(struct thread_record *sum,
		       const struct thread_record *part)
{
	sum->threads += part->threads;
	sum->minor_faults += part->minor_faults;
	sum->major_faults += part->major_faults;
	sum->sleeps += part->sleeps;
	for (int call = 0; call < CALL_NOTHING; call++)
		maximum_raise(&sum->worst_ns[call], part->worst_ns[call]);
	histogram_add(&sum->times, &part->times);
}

void threads_add(struct thread_groups *groups, const struct thread_group *part)
{
	struct thread_group *group = threads_find(groups, part);

	if (group) {
		group->policies |= part->policies;
		add_record(&group->sum, &part->sum);
		return;
	}
	groups->items =
		xreallocarray(groups->items, groups->count + 1, sizeof(*part));
	groups->items[groups->count++] = *part;
	qsort(groups->items, groups->count, sizeof(*part), compare_groups);
}

static void read_record(struct thread_groups *groups, FILE *file,
			const char *path, size_t offset)
{
	struct thread_group part = {
		.is_rest = offset == offsetof(struct histogram_file, rest)
	};

	if (fseek(file, (long)offset, SEEK_SET) ||
	    !fread(&part.sum, sizeof(part.sum), 1, file))
		err(EXIT_FAILURE, "%s", path);
	if (!histogram_calls(&part.sum.times))
		return;
	/* A stray write of the command's can have put anything there. */
	part.sum.name[THREAD_NAME_SIZE - 1] = '\0';
	if (part.sum.policy < POLICY_COUNT)
		part.policies = 1U << part.sum.policy;
	threads_add(groups, &part);
}

struct thread_groups threads_read(const char *path)
{
	struct thread_groups groups = { NULL, 0 };
	FILE *file = fopen(path, "re");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	read_record(&groups, file, path, offsetof(struct histogram_file, rest));
	for (size_t i = 0; i < THREAD_LIMIT; i++)
		read_record(&groups, file, path, thread_record_offset(i));
	fclose(file);
	return groups;
}

struct label threads_policy(unsigned int policies)
{
	static const char *const names[POLICY_COUNT] = {
		[POLICY_FIFO] = "SCHED_FIFO",
		[POLICY_RR] = "SCHED_RR",
		[POLICY_DEADLINE] = "SCHED_DEADLINE",
	};
	struct label label = { "" };

	for (int policy = POLICY_FIFO; policy < POLICY_COUNT; policy++) {
		size_t used = strlen(label.text);

		if (policies & 1U << policy)
			snprintf(label.text + used, sizeof(label.text) - used,
				 "%s%s", used ? "/" : "", names[policy]);
	}
	return label;
}

enum call threads_worst_call(const struct thread_group *group)
{
	enum call worst = CALL_MALLOC;

	for (int call = 0; call < CALL_NOTHING; call++)
		if (group->sum.worst_ns[call] > group->sum.worst_ns[worst])
			worst = call;
	return worst;
}
