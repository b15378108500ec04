// SPDX-License-Identifier: MIT
/*
 * Takes a server through one run:
 *
 *   server   |------------------------------------------| SIGTERM |
 *   helpers    ready? ready? ready!  |--- load ---| settle
 *                                     wall time          ^ kept RSS
 */
#include "server.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "../common/alloc.h"
#include "../common/clock.h"
#include "helper.h"
#include "progress.h"
#include "transcript.h"

#define FIRST_PAUSE_SECONDS 0.01
#define LONGEST_PAUSE_SECONDS 0.25
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct serving {
	const struct server_plan *plan;
	const char *allocator;
	struct running running;
};

static FILE *helper_output;

static bool exited_with(int status, int code)
{
	return WIFEXITED(status) && WEXITSTATUS(status) == code;
}

/*
 * Otherwise the load would go to a server that is not ours, and may harm it.
 * Only a failure shows absence: silence may be a stranger's slow answer.
 */
static void require_absence(const struct server_plan *plan)
{
	struct outcome outcome = run_shell(plan->ready, plan->ready_timeout);

	if (outcome.stopped)
		fail("the --ready command did not end within %g s (--ready-timeout) before the server was started; it must fail while there is no server, not wait for one",
		     plan->ready_timeout);
	if (!outcome.status)
		fail("the --ready command succeeds before the server is started: another server answers there, an old file needs removing with --prepare, or the command tests nothing");
	if (exited_with(outcome.status, EXIT_CANNOT_RUN) ||
	    exited_with(outcome.status, EXIT_NOT_FOUND))
		run_fail("the --ready command", &outcome, "");
}

/* A daemon's first process exits with 0, and leaves the others to us. */
static bool is_alive(const struct running *running)
{
	if (running->command.orphan_crash)
		return false;
	if (!running->command.has_ended)
		return true;
	return !running->command.status && run_census(running).processes;
}

/* Sleeps once. @moment is for the message, should the server end. */
static void watch(struct serving *serving, double deadline, const char *moment)
{
	struct running *running = &serving->running;
	struct outcome outcome;
	int daemon_status;

	run_sleep(running, deadline);
	if (is_alive(running))
		return;
	/* How a daemon ended says more than its first process's status of 0. */
	daemon_status = running->command.last_orphan;
	outcome = run_end(running, true);
	if (!outcome.status)
		outcome.status = daemon_status;
	run_fail(xasprintf("on %s, %s", serving->allocator,
			   running->run->argv[0]),
		 &outcome,
		 xasprintf("%s %s",
			   outcome.status ? "" : " and had no process left",
			   moment));
}

static void pause_for(struct serving *serving, double seconds,
		      const char *moment)
{
	double deadline = clock_seconds() + seconds;

	do
		watch(serving, deadline, moment);
	while (clock_seconds() < deadline);
}

/* Returns whether the helper ended with success before @deadline. */
static bool run_helper(struct serving *serving, char *command, double deadline,
		       const char *moment)
{
	struct child *helper = &serving->running.helper;

	helper_output = transcript_renew(helper_output);
	helper_start(helper, command, fileno(helper_output));
	while (!helper->has_ended && clock_seconds() < deadline)
		watch(serving, deadline, moment);
	return helper->has_ended && !helper->status;
}

/* Shows what the server wrote too, as the cause is often there. */
static _Noreturn void fail_helper(struct serving *serving, const char *problem)
{
	struct outcome outcome = run_end(&serving->running, true);

	progress_clear();
	warnx("on %s, %s", serving->allocator, problem);
	transcript_quote(helper_output);
	/* A crash may be what the helper failed of, and be reaped later. */
	warnx("%s %s%s", serving->running.run->argv[0],
	      server_ended_as_told(&outcome) ? "was told to stop, and " : "",
	      run_describe(&outcome));
	transcript_quote(outcome.transcript);
	exit(EXIT_FAILURE);
}

static void await_readiness(struct serving *serving)
{
	static const char moment[] = "before --ready succeeded";
	const struct server_plan *plan = serving->plan;
	double deadline = clock_seconds() + plan->ready_timeout;
	double pause = FIRST_PAUSE_SECONDS;

	while (!run_helper(serving, plan->ready, deadline, moment)) {
		if (clock_seconds() + pause >= deadline)
			fail_helper(
				serving,
				xasprintf(
					"the --ready command did not succeed within %g s (--ready-timeout)",
					plan->ready_timeout));
		pause_for(serving, pause, moment);
		pause = fmin(2 * pause, LONGEST_PAUSE_SECONDS);
	}
}

static _Noreturn void fail_load(struct serving *serving)
{
	const struct child *helper = &serving->running.helper;

	if (helper->has_ended)
		fail_helper(
			serving,
			xasprintf("the --load command exited with status %d",
				  WEXITSTATUS(helper->status)));
	fail_helper(
		serving,
		xasprintf(
			"the --load command did not end within %g s (--load-timeout)",
			serving->plan->load_timeout));
}

static struct score apply_load(struct serving *serving)
{
	const struct server_plan *plan = serving->plan;
	struct score score = { 0 };
	const char *problem;

	if (!run_helper(serving, plan->load,
			clock_seconds() + plan->load_timeout,
			"during the load"))
		fail_load(serving);
	if (serving->running.run->shows_output)
		transcript_show(helper_output);
	if (!plan->score.text)
		return score;
	rewind(helper_output);
	problem = score_read(&score, &plan->score, helper_output);
	if (problem)
		fail_helper(serving,
			    xasprintf("--metric %s; the load wrote:", problem));
	return score;
}

bool server_ended_as_told(const struct outcome *outcome)
{
	int status = outcome->status;

	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGTERM ||
		       (WTERMSIG(status) == SIGKILL && outcome->was_killed);
	return !status || exited_with(status, 128 + SIGTERM);
}

struct outcome server_run(const struct server_plan *plan, struct run run,
			  const char *allocator)
{
	struct serving serving = { .plan = plan, .allocator = allocator };
	struct outcome outcome;
	struct score score;
	double kept_bytes;

	if (plan->ready)
		require_absence(plan);
	run.is_server = true;
	run_begin(&serving.running, &run);
	if (plan->ready)
		await_readiness(&serving);
	score = apply_load(&serving);
	pause_for(&serving, plan->settle_seconds, "before it was told to stop");
	kept_bytes = run_census(&serving.running).largest_bytes;

	outcome = run_end(&serving.running, true);
	outcome.wall_seconds = serving.running.helper.wall_seconds;
	outcome.score = score;
	outcome.kept_bytes = kept_bytes;
	/* The kernel's high-water mark lags behind its count by a few pages. */
	outcome.usage.peak_bytes = fmax(outcome.usage.peak_bytes, kept_bytes);
	return outcome;
}
