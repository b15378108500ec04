/* SPDX-License-Identifier: MIT */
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

#endif
