// SPDX-License-Identifier: MIT
/*
 * Part of the stopwatch module: finds out whether the calling thread is
 * real-time, and if so counts the faults and sleeps inside each of its calls.
 *
 *   policy, record | getrusage | clock | THE CALL | clock | getrusage | tables
 *                              |       <- timed ->        |
 *                              <-------- counted --------->
 *
 * Whatever of ours runs in the counted part has been touched before it.
 *
 * To ask the kernel for the policy at every call would slow ordinary threads.
 * A thread asks when changes.c has seen any policy change, and otherwise once
 * in a while, for changes from outside the command, such as RealtimeKit's.
 */
#include "realtime.h"

#include <errno.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#define POLICY_LIFETIME_NS 1000000
/* Covers the frames of realtime_end() and clock_gettime(). */
#define OWN_STACK_SIZE 512

/* The linker's name for the start of this module. */
extern HIDDEN const char __ehdr_start[];

THREAD_LOCAL struct known_policy known_policy;

static THREAD_LOCAL struct {
	pid_t tid;
	struct thread_record *record;
	struct rusage before;
} self;

/* Our code is paged in on first use, and again in the child of a fork(). */
static void touch_code(void)
{
	const ElfW(Ehdr) *header = (const void *)__ehdr_start;
	const ElfW(Phdr) *segment =
		(const void *)(__ehdr_start + header->e_phoff);
	const volatile char *base = __ehdr_start;
	size_t page_size = (size_t)getpagesize();

	for (int i = 0; i < header->e_phnum; i++, segment++) {
		size_t end = segment->p_vaddr + segment->p_filesz;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
			continue;
		for (size_t at = segment->p_vaddr & -page_size; at < end;
		     at += page_size)
			(void)base[at];
	}
}

static __attribute__((noinline)) void touch_stack(void)
{
	volatile char frame[OWN_STACK_SIZE];

	frame[0] = 0;
	frame[sizeof(frame) - 1] = frame[0];
}

static enum policy read_policy(void)
{
	switch (sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) {
	case SCHED_FIFO:
		return POLICY_FIFO;
	case SCHED_RR:
		return POLICY_RR;
	case SCHED_DEADLINE:
		return POLICY_DEADLINE;
	default:
		return POLICY_ORDINARY;
	}
}

/* The child of fork() or vfork() starts with its parent's variables. */
static void find_record(bool may_claim)
{
	pid_t tid = gettid();

	if (self.tid != tid) {
		self.tid = tid;
		self.record = records_find(tid);
	}
	if (self.record || !may_claim)
		return;
	self.record = records_claim();
	touch_code();
	/* A rehearsal, which pages in libc's side of it and the buffer. */
	getrusage(RUSAGE_THREAD, &self.before);
}

static void learn_policy(uint64_t now_ns)
{
	struct sched_param parameters;
	int saved_errno = errno;
	enum policy policy;

	/*
	 * A change under way has begun but not ended, so we keep asking. That
	 * matters: a promoted thread often preempts the one that promotes it.
	 */
	known_policy.changes =
		__atomic_load_n(&records_file->changes_ended, __ATOMIC_ACQUIRE);
	known_policy.until_ns = now_ns + POLICY_LIFETIME_NS;
	policy = read_policy();
	known_policy.is_realtime = policy != POLICY_ORDINARY;
	if (known_policy.is_realtime || self.tid) {
		find_record(known_policy.is_realtime);
		records_update_name();
	}
	/* Priority 0 would mean that it was demoted since we asked. */
	if (known_policy.is_realtime && !sched_getparam(0, &parameters) &&
	    (parameters.sched_priority || policy == POLICY_DEADLINE)) {
		self.record->policy = policy;
		self.record->priority = parameters.sched_priority;
	}
	errno = saved_errno;
}

bool realtime_begin(uint64_t now_ns)
{
	if (realtime_policy_is_stale(now_ns) || self.tid != gettid())
		learn_policy(now_ns);
	if (!known_policy.is_realtime)
		return false;
	touch_stack();
	getrusage(RUSAGE_THREAD, &self.before);
	return true;
}

static void add_difference(uint64_t *sum, long before, long after)
{
	if (after > before)
		__atomic_fetch_add(sum, after - before, __ATOMIC_RELAXED);
}

void realtime_end(enum call call, uint64_t ns)
{
	struct thread_record *record = self.record;
	const struct rusage *before = &self.before;
	int saved_errno = errno;
	struct rusage after;

	if (!getrusage(RUSAGE_THREAD, &after)) {
		add_difference(&record->minor_faults, before->ru_minflt,
			       after.ru_minflt);
		add_difference(&record->major_faults, before->ru_majflt,
			       after.ru_majflt);
		add_difference(&record->sleeps, before->ru_nvcsw,
			       after.ru_nvcsw);
	}
	maximum_raise(&record->worst_ns[call], ns);
	histogram_record(&record->times, ns);
	errno = saved_errno;
}
