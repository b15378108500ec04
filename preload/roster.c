// SPDX-License-Identifier: MIT
/*
 * Follows the threads of the process, and gives a pool to those that want one.
 */
#include "roster.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/queue.h>

#include "os/breach.h"
#include "os/caller.h"
#include "os/image.h"
#include "os/output.h"
#include "os/system.h"
#include "owners.h"
#include "start.h"
#include "stats.h"
#include "stats_line.h"
#include "thread_stats.h"

/* Below SIZE_UNPROMISED and every size, so that the largest wish wins. */
#define SIZE_NONE (-2)

static THREAD_LOCAL struct member {
	LIST_ENTRY(member) link;
	pthread_t thread;
	pid_t tid;	 /* 0 unless we will hear of its exit. */
	ptrdiff_t asked; /* Of tlsf_thread_reserve(). */
	ptrdiff_t named; /* The most that the setting lists for its names. */
	ptrdiff_t given;
	bool is_real_time; /* It is, or it has been. */
	bool is_listed;	   /* We saw it start. */
	bool has_ended;
	uint8_t exit_rounds;
	char name[THREAD_NAME_SIZE];
} this_member = { .asked = SIZE_NONE, .named = SIZE_NONE, .given = SIZE_NONE };

static struct {
	pthread_mutex_t lock;
	LIST_HEAD(, member) members;
	pthread_key_t exit_key;
	pid_t process; /* 0 until the roster is first used. */
} roster;

/* Every thread has its variables at the same distances from its pthread_t. */
static void *variable_of(pthread_t thread, void *mine)
{
	return (void *)((uintptr_t)mine - (uintptr_t)pthread_self() +
			(uintptr_t)thread);
}

static struct member *member_of(pthread_t thread)
{
	return variable_of(thread, &this_member);
}

/* Taking turns */

struct turn {
	struct caller caller;
	sigset_t signals;
};

/* Signals wait, since a handler that forks would want the lock as well. */
static void turn_begin(struct turn *turn)
{
	sigset_t all;

	turn->caller = caller_save();
	sigfillset(&all);
	sigdelset(&all, SIGSYS);
	sigdelset(&all, SIGTRAP);
	pthread_sigmask(SIG_BLOCK, &all, &turn->signals);
	pthread_mutex_lock(&roster.lock);
}

/*
 * Its system calls are outside the promise of a reserve, and so are no breach.
 */
static void turn_end(struct turn *turn)
{
	pthread_mutex_unlock(&roster.lock);
	pthread_sigmask(SIG_SETMASK, &turn->signals, NULL);
	breach_take();
	caller_restore(turn->caller);
}

/* Giving */

/* A measuring pool takes page faults, which a reserve has promised not to. */
static bool roster_measures(void)
{
	return settings.stats && !settings.check && !peek(settings.reserve);
}

static ptrdiff_t member_wanted(const struct member *member)
{
	ptrdiff_t size = member->named;

	if (size == SIZE_NONE && member->is_real_time) {
		if (settings.thread_sizes && settings.thread_sizes->has_default)
			size = (ptrdiff_t)settings.thread_sizes->by_default;
		else if (roster_measures())
			size = SIZE_UNPROMISED;
	}
	return size > member->asked ? size : member->asked;
}

static void member_describe(const struct member *member)
{
	const struct thread *thread = variable_of(member->thread, &this_thread);

	if (thread->owner && thread->owner->stats)
		thread_stats_describe(thread->owner->stats, member->name,
				      member->given);
}

static struct reserve_result member_give(struct member *member, ptrdiff_t size)
{
	struct reserve_result result =
		owner_give(variable_of(member->thread, &this_thread),
			   variable_of(member->thread, &errno), size);

	if (result.in_effect)
		member->given = size;
	return result;
}

/*
 * With an empty pool in place of the one it wanted, its breaches are counted.
 */
static void member_update(struct member *member)
{
	ptrdiff_t size = member_wanted(member);
	struct reserve_result result = { .in_effect = true };

	if (size != SIZE_NONE && size != member->given)
		result = member_give(member, size);
	if (result.in_effect) {
		lock_say_if_refused("TLSF_THREAD_RESERVE", result);
	} else if (size >= 0) {
		output_notice(
			"TLSF_THREAD_RESERVE of %td bytes cannot be mapped for thread \"%s\": there is too little memory, or ulimit -v is too low",
			size, member->name);
		if (member->given < 0)
			member_give(member, 0);
	}
	member_describe(member);
}

static void member_set_name(struct member *member, const char *name)
{
	const struct thread_size *listed =
		thread_sizes_find(settings.thread_sizes, name);

	line_copy_name(member->name, name, sizeof(member->name));
	if (listed && (ptrdiff_t)listed->size > member->named)
		member->named = (ptrdiff_t)listed->size;
}

/* Joining and leaving */

/*
 * A thread that we saw start has its key from the first round of destructors,
 * and so can keep its pool until the last, for the program's own to use.
 */
static void member_exit(void *member)
{
	struct turn turn;

	if (this_member.is_listed &&
	    ++this_member.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS &&
	    !pthread_setspecific(roster.exit_key, member))
		return;
	turn_begin(&turn);
	if (thread_owner() && settings.stats) {
		system_thread_name(this_member.name);
		member_describe(&this_member);
	}
	owner_leave();
	if (this_member.is_listed)
		LIST_REMOVE(&this_member, link);
	this_member.is_listed = false;
	this_member.tid = 0;
	this_member.has_ended = true;
	turn_end(&turn);
}

static void after_fork_in_parent(void)
{
	struct turn turn;

	if (!peek(own_mapped_bytes))
		return;
	turn_begin(&turn);
	owners_refresh_after_fork();
	turn_end(&turn);
}

static void after_fork_in_child(void)
{
	pthread_mutex_init(&roster.lock, NULL);
	roster.process = getpid();
	LIST_INIT(&roster.members);
	if (this_member.tid)
		this_member.tid = gettid();
	if (this_member.is_listed)
		LIST_INSERT_HEAD(&roster.members, &this_member, link);
	owners_restart_in_child();
	breach_take();
}

static void roster_set_up(void)
{
	start_if_needed();
	stats_start();
	pthread_key_create(&roster.exit_key, member_exit);
	pthread_atfork(NULL, after_fork_in_parent, after_fork_in_child);
	poke(roster.process, getpid());
}

/*
 * Begins a turn, and arranges to hear of the caller's exit. False in the child
 * of a vfork(), which would be changing its parent's thread.
 */
static bool roster_enter(struct turn *turn)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	pthread_once(&once, roster_set_up);
	errno = saved_errno;
	if (getpid() != roster.process)
		return false;
	turn_begin(turn);
	if (!this_member.tid && !this_member.has_ended &&
	    !pthread_setspecific(roster.exit_key, &this_member)) {
		this_member.thread = pthread_self();
		this_member.tid = gettid();
	}
	if (!this_member.name[0])
		system_thread_name(this_member.name);
	return true;
}

/* What the roster hears of */

bool roster_is_open(void)
{
	return settings.thread_sizes || roster_measures();
}

static bool is_real_time(int policy)
{
	policy &= ~SCHED_RESET_ON_FORK;
	return policy == SCHED_FIFO || policy == SCHED_RR;
}

/* A name that a thread has only inherited does not choose it. */
void roster_note_start(void)
{
	struct turn turn;

	if (!roster_enter(&turn))
		return;
	if (this_member.tid) {
		LIST_INSERT_HEAD(&roster.members, &this_member, link);
		this_member.is_listed = true;
	}
	if (this_member.tid == roster.process)
		member_set_name(&this_member, this_member.name);
	if (is_real_time(sched_getscheduler(0)))
		poke(this_member.is_real_time, true);
	member_update(&this_member);
	owner_settle();
	turn_end(&turn);
}

static void member_promote(struct member *member)
{
	poke(member->is_real_time, true);
	if (!member->has_ended)
		member_update(member);
}

/* A thread that only changes its priority does not wait for the lock. */
void roster_note_policy(pthread_t thread, int policy)
{
	struct member *member = member_of(thread);
	struct turn turn;

	if (!is_real_time(policy) || peek(member->is_real_time) ||
	    !roster_enter(&turn))
		return;
	member->thread = thread;
	member_promote(member);
	turn_end(&turn);
}

/* The id may be that of another process. */
void roster_note_policy_of(pid_t tid, int policy)
{
	struct member *member;
	struct turn turn;

	if (!tid || tid == gettid()) {
		roster_note_policy(pthread_self(), policy);
		return;
	}
	if (!is_real_time(policy) || !roster_enter(&turn))
		return;
	LIST_FOREACH(member, &roster.members, link) {
		if (member->tid == tid)
			member_promote(member);
	}
	turn_end(&turn);
}

void roster_note_name(pthread_t thread, const char *name)
{
	struct member *member = member_of(thread);
	struct turn turn;

	if (!roster_enter(&turn))
		return;
	member->thread = thread;
	member_set_name(member, name);
	if (!member->has_ended)
		member_update(member);
	turn_end(&turn);
}

/* Asking again for the same size tries a lock that was refused again. */
struct reserve_result roster_ask(size_t size)
{
	struct reserve_result result = { .error = ENOMEM };
	struct turn turn;

	if (size > OWN_SIZE_MAX || !roster_enter(&turn))
		return result;
	if (this_member.tid)
		result = (ptrdiff_t)size > this_member.given ?
				 member_give(&this_member, (ptrdiff_t)size) :
				 owner_lock_again();
	if (result.in_effect)
		this_member.asked = this_member.given;
	owner_settle();
	system_thread_name(this_member.name);
	member_describe(&this_member);
	turn_end(&turn);
	return result;
}

size_t roster_free_bytes(void)
{
	struct turn turn;
	size_t bytes;

	if (!peek(own_mapped_bytes))
		return 0;
	turn_begin(&turn);
	bytes = owners_free_bytes();
	turn_end(&turn);
	return bytes;
}

void roster_start(void)
{
	const struct thread_sizes *sizes = settings.thread_sizes;

	if (sizes && (sizes->largest > OWN_SIZE_MAX ||
		      !system_has_memory(sizes->largest))) {
		tlsf_report(
			"TLSF_THREAD_RESERVE of %zu bytes cannot be mapped: it is more than this machine's memory, or than the limit of %zuG",
			sizes->largest, OWN_SIZE_MAX / (1024 * MIB));
		_exit(EXIT_BAD_SETTING);
	}
	if (roster_is_open())
		roster_note_start();
	if (sizes && image_is_static())
		output_notice(
			"TLSF_THREAD_RESERVE does not follow threads in a program with the static libtlsf-malloc: call tlsf_thread_reserve() in each, or link the shared library");
}
