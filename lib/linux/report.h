/* SPDX-License-Identifier: MIT */
/* One-line messages, built and written without allocating or locking. */
#ifndef TLSF_LINUX_REPORT_H
#define TLSF_LINUX_REPORT_H

#include <stdarg.h>

#include "../core/compiler.h"
#include "../tlsf.h"

#define REPORT_WIDTH 400

/* "tlsf: ", the text with no control characters, and a newline. The length. */
__attribute__((format(printf, 2, 0))) size_t
tlsf_report_format(char line[REPORT_WIDTH], const char *format,
		   va_list arguments);

/* Writes such a line to standard error. Keeps errno. */
COLD __attribute__((format(printf, 1, 2))) void tlsf_report(const char *format,
							    ...);

/* Names the fault and aborts. @size is 0 if it is unknown. */
COLD _Noreturn void tlsf_report_misuse(enum tlsf_misuse kind, const void *ptr,
				       size_t size);

#endif
