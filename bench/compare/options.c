// SPDX-License-Identifier: MIT
/* Reads the command line. */
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "comparison.h"

#define EXIT_USAGE 2
#define READY_TIMEOUT_SECONDS 60
#define LOAD_TIMEOUT_SECONDS 600
#define SETTLE_SECONDS 0.25

static const char help[] =
	"Usage: tlsf-compare [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"Run COMMAND on its usual malloc and on TLSF, and compare time and memory.\n"
	"\n"
	"  -w, --with CONTENDER      add mimalloc, jemalloc, tcmalloc or a library's\n"
	"                            path; settings follow after commas, as in\n"
	"                            tlsf,TLSF_RESERVE=auto or tlsf,TLSF_PLAIN=1\n"
	"  -r, --runs N              time N runs of each (default: 5 to 500, by length)\n"
	"      --budget SECONDS      then run on this long while the answer is open\n"
	"                            (default: 30 or more, but 0 with --runs)\n"
	"  -l, --latency             also time each allocator call, and report\n"
	"                            each real-time thread apart\n"
	"      --plot FILE.svg       draw the latency tail and RSS over time\n"
	"      --json                print JSON instead of tables\n"
	"  -p, --prepare CMD         run the shell command CMD before each run\n"
	"      --stop-after SECONDS  end each run after this long\n"
	"      --status N            expect COMMAND to exit with N rather than 0\n"
	"      --partial             go on even if some programs miss the preload\n"
	"      --show-output         show what COMMAND prints in its first runs\n"
	"  -h, --help                print this help\n"
	"      --version             print the version\n"
	"\n"
	"If COMMAND is a server:\n"
	"      --load CMD            run the shell command CMD against it, unmeasured,\n"
	"                            and stop the server when CMD ends\n"
	"      --load-timeout SECONDS  give up on a load after this long (default: 600)\n"
	"      --ready CMD           first retry CMD until it succeeds\n"
	"      --ready-timeout SECONDS  for at most this long (default: 60)\n"
	"      --metric REGEX        judge by a figure in the load's output, as in\n"
	"                            'Requests/sec: +([0-9.]+)'; higher is better\n"
	"      --lower-is-better     for a metric such as a latency\n"
	"      --settle SECONDS      wait after the load before reading the RSS that\n"
	"                            the server keeps (default: 0.25)\n";

enum {
	OPTION_BUDGET = 256,
	OPTION_JSON,
	OPTION_LOAD,
	OPTION_LOAD_TIMEOUT,
	OPTION_LOWER_IS_BETTER,
	OPTION_METRIC,
	OPTION_PARTIAL,
	OPTION_PLOT,
	OPTION_READY,
	OPTION_READY_TIMEOUT,
	OPTION_SETTLE,
	OPTION_SHOW_OUTPUT,
	OPTION_STATUS,
	OPTION_STOP_AFTER,
	OPTION_VERSION,
};

static const struct option long_options[] = {
	{ "budget", required_argument, NULL, OPTION_BUDGET },
	{ "help", no_argument, NULL, 'h' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "latency", no_argument, NULL, 'l' },
	{ "load", required_argument, NULL, OPTION_LOAD },
	{ "load-timeout", required_argument, NULL, OPTION_LOAD_TIMEOUT },
	{ "lower-is-better", no_argument, NULL, OPTION_LOWER_IS_BETTER },
	{ "metric", required_argument, NULL, OPTION_METRIC },
	{ "partial", no_argument, NULL, OPTION_PARTIAL },
	{ "plot", required_argument, NULL, OPTION_PLOT },
	{ "prepare", required_argument, NULL, 'p' },
	{ "ready", required_argument, NULL, OPTION_READY },
	{ "ready-timeout", required_argument, NULL, OPTION_READY_TIMEOUT },
	{ "runs", required_argument, NULL, 'r' },
	{ "settle", required_argument, NULL, OPTION_SETTLE },
	{ "show-output", no_argument, NULL, OPTION_SHOW_OUTPUT },
	{ "status", required_argument, NULL, OPTION_STATUS },
	{ "stop-after", required_argument, NULL, OPTION_STOP_AFTER },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ "with", required_argument, NULL, 'w' },
	{ NULL, 0, NULL, 0 },
};

static int parse_number(const char *option, const char *text, int min, int max)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < min || number > max)
		errx(EXIT_USAGE,
		     "%s takes a whole number from %d to %d, not '%s'", option,
		     min, max, text);
	return (int)number;
}

static double parse_duration(const char *option, const char *text,
			     bool may_be_zero)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 },   { "s", 1 },	  { "ms", 1e-3 },
		      { "m", 60 }, { "min", 60 }, { "h", 3600 } };
	char *unit;
	double number = strtod(text, &unit);
	bool is_allowed = unit != text && isfinite(number) &&
			  (number > 0 || (may_be_zero && !number));

	unit += strspn(unit, " ");
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++)
		if (is_allowed && !strcasecmp(unit, units[i].name))
			return number * units[i].seconds;
	errx(EXIT_USAGE,
	     "%s takes a time such as 10, 0.5, 500ms or 2m, not '%s'", option,
	     text);
}

static void add_contender(struct comparison *comparison, const char *text)
{
	/* Whether the baseline is glibc is not known until it has run. */
	for (int i = CONTENDER_TLSF; i < comparison->count; i++)
		if (!strcasecmp(text, comparison->contenders[i].allocator) &&
		    !comparison->contenders[i].settings.count)
			return;
	comparison->contenders =
		xreallocarray(comparison->contenders, comparison->count + 1,
			      sizeof(*comparison->contenders));
	comparison->contenders[comparison->count++] = contender_parse(text);
}

static char *parse_shell_command(const char *option, const char *earlier,
				 char *text)
{
	if (earlier)
		errx(EXIT_USAGE,
		     "%s was given twice; join the commands with &&", option);
	if (!text[strspn(text, " \t\n")])
		errx(EXIT_USAGE, "%s takes a shell command, not nothing",
		     option);
	return text;
}

static void parse_metric(struct score_pattern *pattern, const char *text)
{
	char *problem;

	if (pattern->text)
		errx(EXIT_USAGE,
		     "--metric was given twice; only one can judge");
	problem = score_compile(pattern, text);
	if (problem)
		errx(EXIT_USAGE,
		     "--metric takes an extended regular expression, not '%s': %s",
		     text, problem);
}

/* Returns whether @option is one that means nothing without --load. */
static bool apply_server_option(struct options *options, int option)
{
	struct server_plan *server = &options->server;

	switch (option) {
	case OPTION_LOAD:
		server->load =
			parse_shell_command("--load", server->load, optarg);
		return true;
	case OPTION_LOAD_TIMEOUT:
		server->load_timeout =
			parse_duration("--load-timeout", optarg, false);
		return true;
	case OPTION_READY:
		server->ready =
			parse_shell_command("--ready", server->ready, optarg);
		return true;
	case OPTION_READY_TIMEOUT:
		server->ready_timeout =
			parse_duration("--ready-timeout", optarg, false);
		return true;
	case OPTION_SETTLE:
		server->settle_seconds =
			parse_duration("--settle", optarg, true);
		return true;
	case OPTION_METRIC:
		parse_metric(&server->score, optarg);
		return true;
	case OPTION_LOWER_IS_BETTER:
		options->lower_is_better = true;
		return true;
	default:
		return false;
	}
}

static void apply_option(struct comparison *comparison, int option)
{
	struct options *options = &comparison->options;

	switch (option) {
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	case OPTION_VERSION:
		puts("tlsf-compare (" PACKAGE_NAME ") " PACKAGE_VERSION);
		exit(EXIT_SUCCESS);
	case 'w':
		add_contender(comparison, optarg);
		break;
	case 'r':
		options->runs = parse_number("--runs", optarg, 1, RUNS_MAX);
		break;
	case 'p':
		options->prepare = optarg;
		break;
	case OPTION_PLOT:
		options->plot = optarg;
		options->latency = true;
		break;
	case 'l':
		options->latency = true;
		break;
	case OPTION_JSON:
		options->json = true;
		break;
	case OPTION_PARTIAL:
		options->partial = true;
		break;
	case OPTION_SHOW_OUTPUT:
		options->show_output = true;
		break;
	case OPTION_STATUS:
		options->status = parse_number("--status", optarg, 0, 255);
		break;
	case OPTION_STOP_AFTER:
		options->stop_after =
			parse_duration("--stop-after", optarg, false);
		break;
	case OPTION_BUDGET:
		options->budget_seconds =
			parse_duration("--budget", optarg, true);
		options->has_budget = true;
		break;
	default:
		errx(EXIT_USAGE, "try --help");
	}
}

static void check_combination(const struct options *options,
			      const char *server_option)
{
	if (server_option && !options->server.load)
		errx(EXIT_USAGE,
		     "--%s needs --load, the command that gives the server its work",
		     server_option);
	if (options->lower_is_better && !options->server.score.text)
		errx(EXIT_USAGE, "--lower-is-better needs --metric");
	if (options->server.load && options->stop_after)
		errx(EXIT_USAGE,
		     "--stop-after does not go with --load: the server is stopped when the load ends");
}

void options_parse(struct comparison *comparison, int argc, char **argv)
{
	struct options *options = &comparison->options;
	const char *server_option = NULL;
	int option, index = 0;

	options->server.ready_timeout = READY_TIMEOUT_SECONDS;
	options->server.load_timeout = LOAD_TIMEOUT_SECONDS;
	options->server.settle_seconds = SETTLE_SECONDS;
	add_contender(comparison, "glibc");
	/* Its first run tells what it really is. */
	contender_rename(comparison->contenders, xasprintf("the baseline"));
	add_contender(comparison, "tlsf");
	while ((option = getopt_long(argc, argv, "+hlp:r:w:", long_options,
				     &index)) != -1) {
		if (apply_server_option(options, option))
			server_option = long_options[index].name;
		else
			apply_option(comparison, option);
	}
	check_combination(options, server_option);
	if (optind >= argc)
		errx(EXIT_USAGE, "no command to run; try --help");
	options->command = argv + optind;
}
