/* SPDX-License-Identifier: MIT */
/*
 * A temporary folder, made on first use and removed by exit(). A forked child
 * must therefore leave through _exit().
 */
#ifndef COMMON_SCRATCH_H
#define COMMON_SCRATCH_H

/**
 * scratch_file() - Create an empty file with a name that cannot be guessed.
 *
 * Any process that is told the name may write to it, so that a command which
 * drops its privileges can still report. The folder cannot be listed.
 *
 * Return: Its absolute path, from malloc().
 */
char *scratch_file(void);

/**
 * scratch_preload_name() - Name a library in a way that LD_PRELOAD can hold.
 * @path: Absolute path of the library.
 *
 * ld.so splits the variable at spaces and colons, expands "$LIB" and the like,
 * and has no quoting. A path with such characters is given a symbolic link.
 *
 * Return: A copy of @path or the path of the link, from malloc().
 */
char *scratch_preload_name(const char *path);

/* Removes the folder now, for a tool that is about to die of a signal. */
void scratch_remove(void);

#endif
