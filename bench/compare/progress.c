// SPDX-License-Identifier: MIT
/* Shows how far the runs have come. */
#include "progress.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/clock.h"
#include "../common/text.h"

/* Drawing keeps the terminal busy while the next run is timed. */
#define REDRAW_SECONDS 0.2

static int width_shown;

void progress_clear(void)
{
	if (width_shown)
		fprintf(stderr, "\r%*s\r", width_shown, "");
	width_shown = 0;
}

void progress_show(const char *phase, int done, int total)
{
	static double began, drawn;
	double now = clock_seconds();

	if (!done)
		began = now;
	if (!isatty(STDERR_FILENO) || (done && now - drawn < REDRAW_SECONDS))
		return;
	drawn = now;
	progress_clear();
	width_shown =
		fprintf(stderr, "%s: run %d of %d", phase, done + 1, total);
	if (done) {
		double left = (now - began) / done * (total - done);

		width_shown += fprintf(stderr, ", about %s left",
				       text_seconds(left).text);
	}
}

void fail(const char *format, ...)
{
	va_list args;

	progress_clear();
	va_start(args, format);
	verrx(EXIT_FAILURE, format, args);
}
