/* SPDX-License-Identifier: MIT */
/* The allocators, by name and by file. */
#ifndef COMPARE_LIBRARY_H
#define COMPARE_LIBRARY_H

/**
 * library_find() - Find an allocator, and prove that it can be preloaded.
 * @allocator: "glibc", "tlsf", a peer's name, or a shared library.
 *
 * The proof is a trial on tlsf-compare itself, which tells a bad library from a
 * program that is out of reach. Any failure ends with a message.
 *
 * Return: Its absolute path from malloc(), or NULL for glibc.
 */
char *library_find(const char *allocator);

/* The usual name of the allocator at @path, or else the name of its file. */
const char *library_name(const char *path);

#endif
