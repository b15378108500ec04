// SPDX-License-Identifier: MIT
/*
 * The picture, drawn by gnuplot. Its language can run commands and its SVG
 * lets some markup through, so it never sees the user's words or file name. It
 * gets placeholders of the same length, which we replace in what it drew.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/scratch.h"
#include "../common/search.h"
#include "../common/text.h"
#include "comparison.h"
#include "latency.h"
#include "progress.h"

/* A placeholder is the mark, the label's number, and padding. */
#define MARK "zQ"
#define PADDING "x"
#define TITLE_LENGTH_MAX 110
#define NAME_LENGTH_MAX 48

static const char layout[] =
	"set terminal svg size 1100,820 dynamic font 'sans-serif,12' noenhanced background 'white'\n"
	"set border 3 linecolor '#555555'\n"
	"set tics nomirror\n"
	"set grid linetype 1 linecolor '#e4e4e4'\n"

	"set multiplot\n";

static const char tail_axes[] =
	"set style data fsteps\n"
	"set logscale xy\n"
	"set xrange [10:*]\n"
	"set yrange [*:1]\n"
	"set xtics ('10 ns' 1e1, '100 ns' 1e2, '1 us' 1e3, '10 us' 1e4, '100 us' 1e5, '1 ms' 1e6, '10 ms' 1e7, '100 ms' 1e8, '1 s' 1e9, '10 s' 1e10)\n"
	"set xtics font ',10' rotate by 45 right\n"
	"set ytics ('all' 1, '1/10' 1e-1, '1/100' 1e-2, '1/1000' 1e-3, '1/10k' 1e-4, '1/100k' 1e-5, '1/1M' 1e-6, '1/10M' 1e-7, '1/100M' 1e-8, '1/1G' 1e-9)\n"
	"set ytics font ',10'\n"
	"set xlabel 'time per call'\n"
	"set key off\n";

static const char memory_axes[] = "set style data lines\n"
				  "unset logscale\n"
				  "set origin 0,0\n"
				  "set size 1,0.46\n"
				  "set xtics autofreq norotate center\n"
				  "set ytics autofreq\n"
				  "set xrange [0:*]\n"
				  "set yrange [0:*]\n"
				  "set title 'RSS over time, all processes'\n"
				  "set xlabel 'seconds'\n"
				  "set ylabel 'MiB'\n"
				  "set key outside right top Left reverse\n"
				  "plot ";

/* Colours that the colour-blind can tell apart. */
static const char *const colours[] = { "#333333", "#d55e00", "#0072b2",
				       "#009e73", "#cc79a7", "#e69f00",
				       "#56b4e9" };
#define COLOUR_COUNT ((int)(sizeof(colours) / sizeof(*colours)))
#define PROBE_STYLE "linecolor '#999999' dashtype 2 linewidth 1.5"

void plot_check(const char *path)
{
	char *folder = xasprintf("%s", path);
	const char *suffix = strrchr(path, '.');
	char gnuplot[PATH_MAX];

	if (!suffix || strcasecmp(suffix, ".svg"))
		fail("--plot writes SVG, so it needs a name that ends in .svg, not '%s'",
		     path);
	if (access(path, W_OK) &&
	    (errno != ENOENT || access(dirname(folder), W_OK)))
		err(EXIT_FAILURE, "cannot write %s", path);
	if (search_program("gnuplot", gnuplot))
		fail("--plot needs gnuplot (on Debian: apt install gnuplot-nox)");
	free(folder);
}

/* Keeps @text, cut to @limit bytes, in @labels and prints its placeholder. */
static void print_label(FILE *script, struct list *labels, const char *text,
			size_t limit)
{
	size_t length = strlen(text);

	if (length > limit)
		for (length = limit; !text_character_size(text + length);)
			length--;
	for (size_t i = fprintf(script, "'" MARK "%zu", labels->count);
	     i <= length; i++)
		fputs(PADDING, script);
	fputc('\'', script);
	list_add(labels, xasprintf("%.*s%s", (int)length, text,
				   text[length] ? "..." : ""));
}

static void print_curve(FILE *script, int index)
{
	fprintf(script, "'-' linecolor '%s' dashtype %d linewidth 2 ",
		colours[index % COLOUR_COUNT], index < COLOUR_COUNT ? 1 : 4);
}

/* For each time, the share of the calls that took at least as long. */
static void print_tail(FILE *script, const struct histogram *histogram)
{
	uint64_t calls = histogram_calls(histogram), left = calls;

	for (size_t i = 0; left; left -= histogram->buckets[i++])
		if (histogram->buckets[i])
			fprintf(script, "%" PRIu64 " %g\n", bucket_first_ns(i),
				(double)left / (double)calls);
	/* Lone points draw nothing, but give even an empty panel a range. */
	fputs("\n10 1\n\n1000 0.1\ne\n", script);
}

static void print_tail_panel(FILE *script, const struct comparison *comparison,
			     enum call call)
{
	const struct contender *all = comparison->contenders;

	fprintf(script, "set title '%s'\nplot ", call_names[call]);
	for (int i = 0; i < comparison->count; i++) {
		print_curve(script, i);
		fputs("notitle, ", script);
	}
	fputs("'-' " PROBE_STYLE " notitle\n", script);
	for (int i = 0; i < comparison->count; i++)
		print_tail(script, &all[i].latency[call]);
	print_tail(script, &all[CONTENDER_BASELINE].latency[CALL_NOTHING]);
}

static void print_tail_panels(FILE *script, const struct comparison *comparison)
{
	static const enum call calls[] = { CALL_MALLOC, CALL_FREE,
					   CALL_REALLOC };

	fputs(tail_axes, script);
	fputs("set ylabel 'calls that take this long or longer'\n", script);
	for (int i = 0; i < 3; i++) {
		fprintf(script, "set origin %g,0.46\nset size 0.333,0.48\n",
			i / 3.0);
		print_tail_panel(script, comparison, calls[i]);
		fputs("unset ylabel\nunset label\n", script);
	}
}

static void print_memory_panel(FILE *script, struct list *labels,
			       const struct comparison *comparison)
{
	fputs(memory_axes, script);
	for (int i = 0; i < comparison->count; i++) {
		print_curve(script, i);
		fputs("title ", script);
		print_label(script, labels, comparison->contenders[i].name,
			    NAME_LENGTH_MAX);
		fputs(", ", script);
	}
	fputs("'-' " PROBE_STYLE " title 'the probe alone'\n", script);
	for (int i = 0; i < comparison->count; i++) {
		const struct memory_trace *trace =
			&comparison->contenders[i].memory;

		fputs("0 0\n", script);
		for (size_t j = 0; j < trace->count; j++)
			fprintf(script, "%g %g\n", trace->points[j].seconds,
				trace->points[j].resident_bytes / (1 << 20));
		fputs("e\n", script);
	}
	/* A lone point, for the probe's entry in the key. */
	fputs("0.001 1\ne\n", script);
}

static void write_script(const char *path, struct list *labels,
			 const struct comparison *comparison)
{
	char *command = text_command(comparison->options.command);
	FILE *script = fopen(path, "we");

	if (!script)
		err(EXIT_FAILURE, "%s", path);
	fputs(layout, script);
	fputs("set label ", script);
	print_label(script, labels, command, TITLE_LENGTH_MAX);
	fputs(" at screen 0.5,0.97 center font ',14'\n", script);
	print_tail_panels(script, comparison);
	print_memory_panel(script, labels, comparison);
	fputs("unset multiplot\n", script);
	if (fclose(script))
		err(EXIT_FAILURE, "%s", path);
	free(command);
}

static void print_xml_text(FILE *picture, const char *text)
{
	for (; *text; text++)
		if (strchr("<>&\"'", *text))
			fprintf(picture, "&#%d;", *text);
		else
			fputc(*text, picture);
}

static void copy_line(FILE *picture, char *line, const struct list *labels)
{
	char *mark;

	while ((mark = strstr(line, MARK))) {
		size_t index;

		fwrite(line, 1, mark - line, picture);
		index = strtoul(mark + strlen(MARK), &line, 10);
		line += strspn(line, PADDING);
		if (index < labels->count)
			print_xml_text(picture, labels->items[index]);
	}
	fputs(line, picture);
}

static void fill_in(const char *drawing, const struct list *labels,
		    const char *path)
{
	FILE *source = fopen(drawing, "re");
	FILE *picture = source ? fopen(path, "we") : NULL;
	char *line = NULL;
	size_t size = 0;

	if (!picture)
		err(EXIT_FAILURE, "cannot write %s", path);
	while (getline(&line, &size, source) > 0)
		copy_line(picture, line, labels);
	if (ferror(picture) || fclose(picture))
		err(EXIT_FAILURE, "cannot write %s", path);
	fclose(source);
	free(line);
}

void plot_write(const struct comparison *comparison)
{
	static char gnuplot[] = "gnuplot", no_user_settings[] = "-d";
	char *script = scratch_file(), *drawing = scratch_file();
	char *argv[] = { gnuplot, no_user_settings, script, NULL };
	struct run run = { .path = gnuplot,
			   .argv = argv,
			   .environment = environ,
			   .output = drawing };
	struct list labels = { NULL, 0 };
	struct outcome outcome;

	write_script(script, &labels, comparison);
	outcome = run_program(&run);
	if (outcome.status)
		run_fail(gnuplot, &outcome, "");
	fill_in(drawing, &labels, comparison->options.plot);
	list_clear(&labels);
	free(drawing);
	free(script);
}
