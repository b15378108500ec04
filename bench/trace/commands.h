/* SPDX-License-Identifier: MIT */
/* The commands of tlsf-trace. Each returns the exit status. */
#ifndef TRACE_COMMANDS_H
#define TRACE_COMMANDS_H

#include "reader.h"

#define EXIT_USAGE 2

struct analysis {
	const char *path;
	const char *process; /* A number or a name; NULL for all. */
	const char *pool;    /* An address or a name; NULL for all. */
	bool all;	     /* However many processes and callers there are. */
	bool json;
	unsigned int runs;    /* 0: as many as suit the trace. */
	struct target target; /* Where 0, the trace or this machine decides. */
	const char *image;
	const char *picture;
	char **peers;
	size_t peer_count;
};

int command_record(const char *output, char **command, bool json);
int command_size(const struct analysis *analysis);
int command_leaks(const struct analysis *analysis);
int command_plot(const struct analysis *analysis);
int command_replay(const struct analysis *analysis);

#endif
