// SPDX-License-Identifier: MIT
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "comparison.h"

#define EXIT_USAGE 2
#define RUNS_MAX 100000

static const char help[] =
	"Usage: tlsf-compare [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"Run COMMAND on glibc's malloc and on TLSF, and compare time and memory.\n"
	"\n"
	"  -w, --with CONTENDER      add mimalloc, jemalloc, tcmalloc or a library's\n"
	"                            path; settings follow after commas, as in\n"
	"                            tlsf,TLSF_RESERVE=auto or tlsf,TLSF_PLAIN=1\n"
	"  -r, --runs N              time N runs of each (default: 5 to 500, by length)\n"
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
	"      --version             print the version\n";

enum {
	OPTION_JSON = 256,
	OPTION_PARTIAL,
	OPTION_PLOT,
	OPTION_SHOW_OUTPUT,
	OPTION_STATUS,
	OPTION_STOP_AFTER,
	OPTION_VERSION,
};

static const struct option long_options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "latency", no_argument, NULL, 'l' },
	{ "partial", no_argument, NULL, OPTION_PARTIAL },
	{ "plot", required_argument, NULL, OPTION_PLOT },
	{ "prepare", required_argument, NULL, 'p' },
	{ "runs", required_argument, NULL, 'r' },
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

static double parse_duration(const char *text)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 },   { "s", 1 },	  { "ms", 1e-3 },
		      { "m", 60 }, { "min", 60 }, { "h", 3600 } };
	char *unit;
	double number = strtod(text, &unit);

	unit += strspn(unit, " ");
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++)
		if (number > 0 && isfinite(number) &&
		    !strcasecmp(unit, units[i].name))
			return number * units[i].seconds;
	errx(EXIT_USAGE,
	     "--stop-after takes a time such as 10, 0.5, 500ms or 2m, not '%s'",
	     text);
}

static void add_contender(struct comparison *comparison, const char *text)
{
	/* Naming a contender that is always there asks for nothing new. */
	for (int i = 0; i < comparison->count; i++)
		if (!strcasecmp(text, comparison->contenders[i].allocator) &&
		    !comparison->contenders[i].settings.count)
			return;
	comparison->contenders =
		xreallocarray(comparison->contenders, comparison->count + 1,
			      sizeof(*comparison->contenders));
	comparison->contenders[comparison->count++] = contender_parse(text);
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
		options->stop_after = parse_duration(optarg);
		break;
	default:
		errx(EXIT_USAGE, "try --help");
	}
}

void options_parse(struct comparison *comparison, int argc, char **argv)
{
	int option;

	add_contender(comparison, "glibc");
	add_contender(comparison, "tlsf");
	while ((option = getopt_long(argc, argv, "+hlp:r:w:", long_options,
				     NULL)) != -1)
		apply_option(comparison, option);
	if (optind >= argc)
		errx(EXIT_USAGE, "no command to run; try --help");
	comparison->options.command = argv + optind;
}
