/* SPDX-License-Identifier: MIT */
/*
 * What firmware defines for the recorder in ports/trace.c, in a build with
 * -DTLSF_TRACE=1. See tlsf_trace_write(3). Both run under the heaps' lock.
 */
#ifndef TLSF_TRACE_H
#define TLSF_TRACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most characters in a line, with its newline. A NUL follows them. */
#define TLSF_TRACE_LINE_MAX 130

/* Sends one line of the capture. It may drop it: tlsf-trace then says so. */
void tlsf_trace_write(const char *line, size_t length);

/* Optional: the running task's name, or NULL. The FreeRTOS port has its own. */
const char *tlsf_trace_task(void);

#ifdef __cplusplus
}
#endif

#endif
