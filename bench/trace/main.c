// SPDX-License-Identifier: MIT
/* tlsf-trace: records a program's allocations, and replays them on pools. */
#include <err.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

#define MOST_RUNS 10000

static const char usage[] =
	"Usage: tlsf-trace record -o FILE [OPTION...] [--] COMMAND...\n"
	"       tlsf-trace size [OPTION...] FILE [SHARED-OBJECT...]\n"
	"       tlsf-trace leaks [OPTION...] FILE\n"
	"       tlsf-trace plot -o PICTURE [OPTION...] FILE\n"
	"       tlsf-trace replay [OPTION...] FILE [SHARED-OBJECT...]\n";

static const char help[] =
	"\n"
	"  record  run COMMAND, and note its calls to malloc and to libtlsf.so\n"
	"  size    say how large each pool must be\n"
	"  leaks   list the blocks still live, and explain refused requests\n"
	"  plot    draw a pool over time, as PNG or SVG\n"
	"  replay  time the calls on libtlsf, and on other TLSFs\n"
	"\n"
	"FILE is a trace from record, or a log with a firmware's capture in it.\n"
	"\n"
	"  -o, --output FILE      where to write the trace or the picture\n"
	"  -a, --all              every process and caller, not just the main ones\n"
	"  -p, --process PROCESS  only the process with this number or name\n"
	"  -P, --pool POOL        only the pool at this address, or malloc\n"
	"  -b, --bits BITS        size, plot: the target's word size, 32 or 64\n"
	"  -A, --align BYTES      size, plot: the alignment of its blocks\n"
	"  -e, --elf IMAGE        leaks: the firmware, for its source lines\n"
	"  -n, --runs RUNS        replay: how often to time each\n"
	"  -j, --json             print JSON\n"
	"  -h, --help\n"
	"      --version\n";

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "all", no_argument, NULL, 'a' },
	{ "process", required_argument, NULL, 'p' },
	{ "pool", required_argument, NULL, 'P' },
	{ "bits", required_argument, NULL, 'b' },
	{ "align", required_argument, NULL, 'A' },
	{ "elf", required_argument, NULL, 'e' },
	{ "runs", required_argument, NULL, 'n' },
	{ "json", no_argument, NULL, 'j' },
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

static unsigned int parse_power_of_two(const char *option, const char *text,
				       long least, long most)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (*end || value < least || value > most || (value & (value - 1)))
		errx(EXIT_USAGE,
		     "%s takes a power of two from %ld to %ld, not '%s'",
		     option, least, most, text);
	return value;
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
	bool json = false;
	int letter;

	while ((letter = next_option(argc, argv, "+o:jh")) >= 0) {
		if (letter == 'o')
			output = optarg;
		else
			json = true;
	}
	if (!output || !*output)
		refuse("record needs -o FILE");
	if (optind == argc)
		refuse("record needs a command to run");
	return command_record(output, argv + optind, json);
}

static void take_option(struct analysis *analysis, int letter)
{
	if (letter == 'a')
		analysis->all = true;
	else if (letter == 'j')
		analysis->json = true;
	else if (letter == 'p')
		analysis->process = optarg;
	else if (letter == 'P')
		analysis->pool = optarg;
	else if (letter == 'o')
		analysis->picture = optarg;
	else if (letter == 'e')
		analysis->image = optarg;
	else if (letter == 'b')
		analysis->target.bits =
			parse_power_of_two("--bits", optarg, 32, 64);
	else if (letter == 'A')
		analysis->target.align =
			parse_power_of_two("--align", optarg, 4, 128);
	else
		analysis->runs = parse_runs(optarg);
}

static const struct analyser {
	const char *name;
	const char *letters;
	bool takes_peers;
	int (*run)(const struct analysis *analysis);
} analysers[] = {
	{ "size", "ap:P:b:A:jh", true, command_size },
	{ "leaks", "ap:P:e:jh", false, command_leaks },
	{ "plot", "o:p:P:b:A:jh", false, command_plot },
	{ "replay", "ap:P:n:jh", true, command_replay },
};

static int run_analysis(int argc, char **argv, const struct analyser *analyser)
{
	struct analysis analysis = { 0 };
	int letter;

	while ((letter = next_option(argc, argv, analyser->letters)) >= 0)
		take_option(&analysis, letter);
	if (optind == argc)
		refuse("which trace file?");
	analysis.path = argv[optind];
	analysis.peers = argv + optind + 1;
	analysis.peer_count = argc - optind - 1;
	if (analysis.peer_count && !analyser->takes_peers)
		refuse("this command takes one file; a firmware's image goes after --elf");
	if (analyser->run == command_plot && !analysis.picture)
		refuse("plot needs -o PICTURE");
	return analyser->run(&analysis);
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
	for (size_t i = 0; i < sizeof(analysers) / sizeof(*analysers); i++)
		if (!strcmp(command, analysers[i].name))
			return run_analysis(argc, argv, &analysers[i]);
	warnx("there is no command '%s'", command);
	refuse(NULL);
}
