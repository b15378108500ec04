/* SPDX-License-Identifier: MIT */
/* One line on standard error that rewrites itself, if that is a terminal. */
#ifndef COMPARE_PROGRESS_H
#define COMPARE_PROGRESS_H

/* Shows that @phase is at step @done of @total, counted from 0. */
void progress_show(const char *phase, int done, int total);

void progress_clear(void);

/* Clears the line, then acts as errx(EXIT_FAILURE, ...). */
_Noreturn void fail(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

#endif
