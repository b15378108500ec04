// SPDX-License-Identifier: MIT
/* tlsf-trace: records a program's allocations, and replays them on pools. */
#include <err.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

#define EXIT_USAGE 2
#define MOST_RUNS 10000

static const char usage[] =
	"Usage: tlsf-trace record -o FILE [--] COMMAND...\n"
	"       tlsf-trace size [-a] [-p PROCESS] FILE [SHARED-OBJECT...]\n"
	"       tlsf-trace replay [-a] [-p PROCESS] [-n RUNS] FILE [SHARED-OBJECT...]\n";

static const char help[] =
	"\n"
	"  record  run COMMAND, and note its calls to malloc and to libtlsf.so\n"
	"  size    say how large each pool must be\n"
	"  replay  time the calls on libtlsf, and on other TLSFs\n"
	"\n"
	"  -o, --output FILE      where to write the trace\n"
	"  -a, --all              every process, not just the busiest\n"
	"  -p, --process PROCESS  only the process with this number or name\n"
	"  -n, --runs RUNS        how often to time each replay\n"
	"  -h, --help\n"
	"      --version\n";

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "all", no_argument, NULL, 'a' },
	{ "process", required_argument, NULL, 'p' },
	{ "runs", required_argument, NULL, 'n' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static _Noreturn void refuse(const char *problem)
{
	if (problem)
		warnx("%s", problem);
	fputs(usage, stderr);
	exit(EXIT_USAGE);
}

static unsigned int parse_runs(const char *text)
{
	char *end;
	long runs = strtol(text, &end, 10);

	if (*end || runs < 1 || runs > MOST_RUNS)
		errx(EXIT_USAGE, "--runs takes a number from 1 to %d, not '%s'",
		     MOST_RUNS, text);
	return runs;
}

/* Returns the next of the @letters, or -1. Exits on any other option. */
static int next_option(int argc, char **argv, const char *letters)
{
	int index = -1;
	int letter = getopt_long(argc, argv, letters, options, &index);

	if (letter == 'h')
		exit(printf("%s%s", usage, help) < 0);
	if (letter == 'V')
		exit(puts("tlsf-trace (" PACKAGE_NAME ") " PACKAGE_VERSION) <
		     0);
	if (letter == '?')
		refuse(NULL);
	if (index >= 0 && !strchr(letters, letter)) {
		warnx("--%s does not apply here", options[index].name);
		refuse(NULL);
	}
	return letter;
}

static int run_record(int argc, char **argv)
{
	const char *output = NULL;

	while (next_option(argc, argv, "+o:h") == 'o')
		output = optarg;
	if (!output || !*output)
		refuse("record needs -o FILE");
	if (optind == argc)
		refuse("record needs a command to run");
	return command_record(output, argv + optind);
}

static int run_analysis(int argc, char **argv, bool timed)
{
	const char *letters = timed ? "ap:n:h" : "ap:h";
	struct analysis analysis = { 0 };
	int letter;

	while ((letter = next_option(argc, argv, letters)) >= 0) {
		if (letter == 'a')
			analysis.all = true;
		else if (letter == 'p')
			analysis.process = optarg;
		else
			analysis.runs = parse_runs(optarg);
	}
	if (optind == argc)
		refuse("which trace file?");
	analysis.path = argv[optind];
	analysis.peers = argv + optind + 1;
	analysis.peer_count = argc - optind - 1;
	return timed ? command_replay(&analysis) : command_size(&analysis);
}

int main(int argc, char **argv)
{
	const char *command;

	next_option(argc, argv, "+h");
	if (optind == argc)
		refuse(NULL);
	/* Start again after the command, which lends its place to our name. */
	command = argv[optind];
	argv[optind] = argv[0];
	argv += optind;
	argc -= optind;
	optind = 0;
	if (!strcmp(command, "record"))
		return run_record(argc, argv);
	if (!strcmp(command, "size"))
		return run_analysis(argc, argv, false);
	if (!strcmp(command, "replay"))
		return run_analysis(argc, argv, true);
	warnx("there is no command '%s'", command);
	refuse(NULL);
}
