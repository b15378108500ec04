/* SPDX-License-Identifier: MIT */
/* A shell command that runs beside a server, and is no part of its figures. */
#ifndef COMPARE_HELPER_H
#define COMPARE_HELPER_H

#include "../common/launch.h"

/*
 * Starts @command with our own environment, and with both of its outputs in
 * @output_fd. @keeper ends with the status that a shell would give, once
 * nothing of the command is left. SIGTERM makes it end the command at once.
 */
void helper_start(struct child *keeper, char *command, int output_fd);

#endif
