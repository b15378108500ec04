/* SPDX-License-Identifier: MIT */
/* One-line messages, built and written without allocating or locking. */
#ifndef TLSF_LINUX_REPORT_H
#define TLSF_LINUX_REPORT_H

#include "../compiler.h"
#include "../tlsf.h"

/* Writes "tlsf: ", the text and a newline to standard error. Keeps errno. */
COLD __attribute__((format(printf, 1, 2))) void tlsf_report(const char *format,
							    ...);

/* Names the fault and aborts. @size is 0 if it is unknown. */
COLD _Noreturn void tlsf_report_misuse(enum tlsf_misuse kind, const void *ptr,
				       size_t size);

#endif
