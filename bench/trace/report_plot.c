// SPDX-License-Identifier: MIT
/*
 * `tlsf-trace plot`: one pool over time, drawn by gnuplot. Its language can run
 * commands, so it never sees the picture's name, and gets the program's quoted.
 */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/alloc.h"
#include "../common/text.h"
#include "filter.h"
#include "picture.h"
#include "report.h"
#include "sizing.h"

/* Colours that the colour-blind can tell apart. */
#define FREE_COLOUR 0xffffff
#define PASSING_COLOUR 0x5b9bd0
#define LASTING_COLOUR 0xd55e00

static const char layout[] =
	" size 1200,820 font 'sans-serif,11' noenhanced background 'white'\n"
	"set border linecolor '#555555' front\n"
	"set tics nomirror out\n"
	"set lmargin at screen 100./1200\n"
	"set rmargin at screen 1100./1200\n"
	"set style line 1 linecolor '#0072b2' linewidth 2\n"
	"set style line 2 linecolor '#009e73' linewidth 2\n"
	"set style line 3 linecolor '#c00000' pointtype 11 pointsize 1.5\n"
	"set multiplot\n";

static const char map_panel[] =
	"set tmargin at screen 1-80./820\n"
	"set bmargin at screen 1-500./820\n"
	"set format x ''\n"
	"set key at screen 0.5, screen 1-48./820 center top horizontal reverse Left samplen 2 width 2\n"
	"set style fill solid noborder\n"
	"set ylabel 'address in the pool, '.unit\n"
	"plot '-' binary array=(columns,rows) format='%%uchar' dx=step dy=top/rows origin=(step/2,top/rows/2) with rgbimage notitle,"
	" keyentry with boxes linecolor '#%06x' title 'block, freed later',"
	" keyentry with boxes linecolor '#%06x' title 'block, live at the end'\n";

static const char curves_panel[] =
	"\nunset title\n"
	"set tmargin at screen 1-545./820\n"
	"set bmargin at screen 60./820\n"
	"set format x '%.0f'\n"
	"set key at screen 0.5, screen 1-518./820\n"
	"set grid linetype 1 linecolor '#e4e4e4'\n"
	"set xlabel 'calls'\n"
	"set ylabel unit\n"
	"plot $curves using 1:2 with fsteps linestyle 1 title 'live bytes',"
	" $curves using 1:3 with fsteps linestyle 2 title 'largest free block'";

static const char refusal_marks[] =
	", $curves using 1:($4 > 0 ? top*0.96 : NaN) with points linestyle 3 title 'request refused'";

static const char *terminal_for(const char *path)
{
	const char *suffix = strrchr(path, '.');

	if (suffix && !strcasecmp(suffix, ".png"))
		return "pngcairo";
	if (suffix && !strcasecmp(suffix, ".svg"))
		return "svg";
	errx(EXIT_USAGE,
	     "plot needs a name that ends in .png or .svg, not '%s'", path);
}

/* gnuplot's SVG lets some markup through, so those characters go. */
static void print_quoted(FILE *script, const char *text)
{
	char *printable = text_printable(text);

	fputc('\'', script);
	for (const char *at = printable; *at; at++) {
		if (*at == '\'')
			fputc('\'', script);
		fputc(strchr("<>&", *at) ? '?' : *at, script);
	}
	fputc('\'', script);
	free(printable);
}

/* A small survivor is what splits a pool, so it shows more than its share. */
static void print_pixel(FILE *script, const struct column *column, int row)
{
	double passing = column->passing[row], lasting = column->lasting[row];

	if (lasting > 1e-6)
		lasting = MIN(1, 0.6 + lasting);
	for (int shift = 16; shift >= 0; shift -= 8) {
		double shade = FREE_COLOUR >> shift & 0xff;

		shade += passing * ((PASSING_COLOUR >> shift & 0xff) - shade);
		shade += lasting * ((LASTING_COLOUR >> shift & 0xff) - shade);
		shade += 0.4 * column->paler[row] * (0xff - shade);
		fputc_unlocked((int)(shade + 0.5), script);
	}
}

static void print_script(FILE *script, const struct picture *picture,
			 const char *title, bool has_refusals)
{
	bool is_large = picture->pool_size >= 4 << 20;
	double unit = is_large ? 1 << 20 : 1 << 10;
	double step = (double)picture->calls / (double)picture->width;

	fprintf(script,
		"unit='%s'; top=%#.9g; step=%#.12g; columns=%zu; rows=%d\n$curves << END\n0 0 %.9g 0\n",
		is_large ? "MiB" : "KiB", (double)picture->pool_size / unit,
		step, picture->width, PICTURE_ROWS,
		(double)picture->columns->largest / unit);
	for (size_t i = 0; i < picture->width; i++)
		fprintf(script, "%.9g %.9g %.9g %d\n", (double)(i + 1) * step,
			(double)picture->columns[i].live / unit,
			(double)picture->columns[i].largest / unit,
			picture->columns[i].has_refusal);
	fputs("END\nset xrange [0:columns*step]\nset yrange [0:top]\nset label 1 ",
	      script);
	print_quoted(script, title);
	fputs(" at screen 0.5, screen 1-24./820 center font ',13'\n", script);
	fprintf(script, map_panel, PASSING_COLOUR, LASTING_COLOUR);
	for (int row = 0; row < PICTURE_ROWS; row++)
		for (size_t i = 0; i < picture->width; i++)
			print_pixel(script, &picture->columns[i], row);
	fprintf(script, "\nunset label 1%s%s\nunset multiplot\n", curves_panel,
		has_refusals ? refusal_marks : "");
}

static void save(FILE *drawing, const char *path)
{
	FILE *file = fopen(path, "we");
	int byte;

	while (file && (byte = getc_unlocked(drawing)) != EOF)
		putc_unlocked(byte, file);
	if (!file || ferror(file) || fclose(file))
		err(EXIT_FAILURE, "cannot write %s", path);
	fclose(drawing);
}

static void draw(const struct report *report, const struct pool *pool,
		 const struct picture *picture)
{
	static char gnuplot[] = "gnuplot", no_user_settings[] = "-d",
		    input[] = "/dev/stdin";
	char *argv[] = { gnuplot, no_user_settings, input, NULL };
	char *name = pool_name(pool);
	char *title =
		xasprintf("%s, %s%s: replayed in %" PRIu64 " bytes, %s",
			  report->process->name,
			  pool->address == POOL_MALLOC ? "" : "pool ", name,
			  picture->pool_size,
			  picture->pool_size == pool_made_with(report, pool) ?
				  "as it was made" :
				  "the size that it needs");
	FILE *script = filter_file();

	fprintf(script, "set terminal %s%s",
		terminal_for(report->analysis->picture), layout);
	print_script(script, picture, title, pool->refused);
	save(filter_run(argv, script, "on Debian: apt install gnuplot-nox"),
	     report->analysis->picture);
	free(title);
	free(name);
}

static void print_outcome(const struct report *report,
			  const struct picture *picture)
{
	if (!report->analysis->json) {
		printf("  drawn in %s, replayed in %" PRIu64 " bytes\n",
		       report->analysis->picture, picture->pool_size);
		return;
	}
	json_text("picture", report->analysis->picture);
	json_number("size", picture->pool_size);
	json_open("columns", '[');
	for (size_t i = 0; i < picture->width; i++) {
		json_open(NULL, '{');
		json_number("live", picture->columns[i].live);
		json_number("largest", picture->columns[i].largest);
		json_flag("refused", picture->columns[i].has_refusal);
		json_close('}');
	}
	json_close(']');
}

/* Where the buffer would start for the blocks to lie as they did. */
static uint64_t buffer_address(const struct report *report,
			       const struct pool *pool)
{
	if (pool->script.control && pool->first_area)
		return pool->first_area - pool->script.control -
		       conte_label(trace_source(&report->trace).bits);
	return pool->address == POOL_BUILT_IN ? 0 : pool->address;
}

/*
 * The size that it was made with, unless it needed more. 0 if none serves. The
 * buffer lies as it did if that serves, since aligned blocks depend on it.
 */
static size_t size_to_draw(struct stage *stage, const struct report *report,
			   const struct pool *pool)
{
	const struct contender *ours = report->contenders.all;
	uint64_t size = pool_made_with(report, pool);
	uint64_t period = MAX(UINT64_C(1) << pool->script.largest_shift,
			      report->target.align);
	size_t misalignment = buffer_address(report, pool) % period;

	stage->misalignment = misalignment;
	if (size <= size_limit(ours) && replay(stage, ours, size))
		return size;
	stage->misalignment = 0;
	size = size_steady(stage, ours, size_smallest(stage, ours));
	stage->misalignment = misalignment;
	if (!replay(stage, ours, size))
		stage->misalignment = 0;
	return size;
}

static void plot_pool(struct report *report, const struct pool *pool)
{
	const struct contender *ours = report->contenders.all;
	struct stage stage;
	size_t size;

	if (!pool->script.slots) {
		report_failure(report, "the pool", "never held a block");
		return;
	}
	stage_init(&stage, &pool->script);
	/* Asking for the largest block would empty the quarantine. */
	if (pool->traits & TRAIT_CHECKED)
		warning_add(
			&report->warnings,
			"the pool is drawn without its checks, so its blocks lay elsewhere");
	size = size_to_draw(&stage, report, pool);
	stage.placements =
		xcalloc(pool->script.count, sizeof(*stage.placements));
	if (size && replay(&stage, ours, size)) {
		struct picture *picture =
			picture_make(pool, stage.placements, size);

		draw(report, pool, picture);
		print_outcome(report, picture);
		free(picture);
	} else {
		report_failure(report, ours->name, size_obstacle(ours));
	}
	free(stage.placements);
	stage_release(&stage);
}

int command_plot(const struct analysis *analysis)
{
	struct report report;

	terminal_for(analysis->picture);
	report_open(&report, analysis);
	report.busiest_only = true;
	report_load_contenders(&report, true);
	report_pools(&report, plot_pool);
	return report_close(&report, NULL);
}
