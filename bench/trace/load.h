/* SPDX-License-Identifier: MIT */
/* The reader for programs: it takes a path, and exits with a message. */
#ifndef TRACE_LOAD_H
#define TRACE_LOAD_H

#include "../common/list.h"
#include "pools.h"

#define UNSEEN_POOL_ADVICE \
	"link libtlsf.so (CMake's tlsf::shared) in place of libtlsf.a (tlsf::tlsf), and reach it without RTLD_DEEPBIND or dlsym()"

void load_trace(struct trace *trace, const char *path);
void unload_trace(struct trace *trace);
void load_pools(const struct trace *trace, const struct process *process,
		struct pools *pools);

/* Prints a warning, and keeps it for --json. */
void warning_add(struct list *warnings, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The same, unless it has been given already. Frees @warning. */
void warning_once(struct list *warnings, char *warning);

/* Warns if the recording lost anything, or if its command did not succeed. */
void warn_of_gaps(struct list *warnings, const struct gaps *gaps);

#endif
