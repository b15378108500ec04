/* SPDX-License-Identifier: MIT */
/* One run of a server: start it, wait until it answers, load it, stop it. */
#ifndef COMPARE_SERVER_H
#define COMPARE_SERVER_H

#include "run.h"
#include "score.h"

struct server_plan {
	char *ready; /* a shell command, or NULL */
	char *load;  /* a shell command; NULL if the command is no server */
	double ready_timeout;
	double load_timeout;
	double settle_seconds;
	struct score_pattern score;
};

/**
 * server_run() - Run a server under its load.
 * @plan: How to tell that it is ready, and how to load it.
 * @run: The server itself.
 * @allocator: The contender's name, for messages.
 *
 * Unless the load runs to a good end with the server still there, this stops
 * the server and exits with a message.
 *
 * Return: The server's figures, with the wall time and the score of the load.
 */
struct outcome server_run(const struct server_plan *plan, struct run run,
			  const char *allocator);

/* Whether it ended in one of the ways in which a server obeys SIGTERM. */
bool server_ended_as_told(const struct outcome *outcome);

#endif
