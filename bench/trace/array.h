/* SPDX-License-Identifier: MIT */
#ifndef TRACE_ARRAY_H
#define TRACE_ARRAY_H

#include <stdlib.h>

/*
 * Makes room for one more element in an array of @count, whose capacity is
 * always @count rounded up to a power of two. Returns the array, or NULL with
 * the old one untouched.
 */
static inline void *array_extend(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return reallocarray(array, count ? 2 * count : 1, size);
}

#endif
