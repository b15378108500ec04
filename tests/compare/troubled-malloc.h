/* SPDX-License-Identifier: MIT */
/* The sizes for which troubled-malloc.c does exactly what their names say. */
#ifndef TESTS_TROUBLED_MALLOC_H
#define TESTS_TROUBLED_MALLOC_H

enum {
	SIZE_NO_TROUBLE = 7 * 64,
	SIZE_MINOR_FAULT = 9 * 64,
	SIZE_MAJOR_FAULT = 11 * 64,
	SIZE_SLEEP = 13 * 64,
};

#endif
