/* SPDX-License-Identifier: MIT */
/* The TLSF_RESERVE that a command needs, from the preload's own statistics. */
#ifndef COMPARE_RESERVE_H
#define COMPARE_RESERVE_H

struct reserve {
	char size[32];	   /* as the preload wrote it; empty if it wrote none */
	char program[256]; /* the one that needs the most */
};

/* Reads a TLSF_STATS file, which has a line for each process. */
struct reserve reserve_read(const char *path);

#endif
