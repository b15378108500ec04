/* SPDX-License-Identifier: MIT */
/* The same standard input for every run. */
#ifndef COMPARE_INPUT_H
#define COMPARE_INPUT_H

/*
 * Turns our standard input into something that can be read again: a file stays,
 * a pipe is copied to its end, and a terminal becomes /dev/null.
 */
void input_capture(void);

/* Goes back to where the input began, for the next run to inherit. */
void input_rewind(void);

#endif
