// SPDX-License-Identifier: MIT
/* Runs the user's command once, and checks that it ended as it should. */
#include "trial.h"

#include <string.h>
#include <sys/wait.h>

#include "../common/alloc.h"
#include "progress.h"

static void prepare(char *command)
{
	struct outcome outcome = run_shell(command, 0);

	if (outcome.status)
		run_fail("the --prepare command", &outcome, "");
}

static _Noreturn void fail_run(const struct comparison *comparison,
			       const struct contender *contender,
			       const struct outcome *outcome,
			       const char *remark)
{
	const struct options *options = &comparison->options;

	run_fail(xasprintf("on %s, %s", contender->name, options->command[0]),
		 outcome,
		 xasprintf("%s%s",
			   options->server.load ? " when told to stop" : "",
			   remark));
}

void trial_fail_differently(const struct comparison *comparison,
			    const struct contender *contender,
			    const struct outcome *outcome)
{
	fail_run(comparison, contender, outcome,
		 xasprintf(", but in its first run, on %s, it %s",
			   comparison->contenders[CONTENDER_BASELINE].name,
			   run_describe(&comparison->first)));
}

static void check_ending(struct comparison *comparison,
			 const struct contender *contender,
			 const struct outcome *outcome)
{
	const struct options *options = &comparison->options;
	bool is_first = !comparison->first.wall_seconds;
	bool exited = WIFEXITED(outcome->status);

	if (is_first)
		comparison->first = *outcome;
	if (outcome->stopped ||
	    (options->server.load && server_ended_as_told(outcome)) ||
	    (exited && WEXITSTATUS(outcome->status) == options->status))
		return;
	if (!is_first)
		trial_fail_differently(comparison, contender, outcome);
	fail_run(comparison, contender, outcome,
		 exited ? "; if that is normal, give the number to --status" :
			  "");
}

static void check_score(const struct score *first, const struct score *score)
{
	if (score->dimension != first->dimension ||
	    strcmp(score->word, first->word))
		fail("--metric took figures that cannot be compared, from \"%s\" and from \"%s\"",
		     text_printable(first->line), text_printable(score->line));
}

struct outcome trial_run(struct comparison *comparison,
			 const struct contender *contender, struct run run)
{
	const struct options *options = &comparison->options;
	struct outcome outcome;

	if (options->prepare)
		prepare(options->prepare);
	run.path = comparison->program;
	run.argv = options->command;
	run.reads_input = true;
	run.stop_after = options->stop_after;
	if (options->server.load)
		outcome = server_run(&options->server, run, contender->name);
	else
		outcome = run_program(&run);
	check_ending(comparison, contender, &outcome);
	check_score(&comparison->first.score, &outcome.score);
	if (outcome.left_processes)
		list_add_once(
			&comparison->notes,
			xasprintf(
				"The command left processes running, which were killed as it exited."));
	if (outcome.was_killed && options->server.load)
		list_add_once(
			&comparison->notes,
			xasprintf(
				"The server outlasted SIGTERM, and was killed."));
	return outcome;
}
