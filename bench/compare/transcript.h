/* SPDX-License-Identifier: MIT */
/* A scratch file that holds what a program wrote in its latest run. */
#ifndef COMPARE_TRANSCRIPT_H
#define COMPARE_TRANSCRIPT_H

#include <stdio.h>

#include "../common/list.h"

/* Empties @transcript, or makes one if that is NULL. Write to its fileno(). */
FILE *transcript_renew(FILE *transcript);

/* Its last lines, made printable. */
struct list transcript_tail(FILE *transcript);

/* Prints those on standard error, under a message. */
void transcript_quote(FILE *transcript);

/* Copies all of it to standard error. */
void transcript_show(FILE *transcript);

#endif
