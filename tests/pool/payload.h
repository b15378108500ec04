/* SPDX-License-Identifier: MIT */
/* Filling blocks, and telling whether they still hold what was put there. */
#ifndef TESTS_POOL_PAYLOAD_H
#define TESTS_POOL_PAYLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The alignment that the library was built to give. */
#ifdef TLSF_ALIGN
#define POOL_ALIGN ((size_t)TLSF_ALIGN)
#else
#define POOL_ALIGN _Alignof(max_align_t)
#endif

static inline bool is_multiple(const void *ptr, size_t align)
{
	return !((uintptr_t)ptr % align);
}

/* Varies with the offset, so that a shifted copy does not pass. */
static inline uint8_t stamp_byte(size_t offset, uint8_t seed)
{
	return (uint8_t)(seed + offset * 7 + (offset >> 8));
}

static inline void stamp(void *ptr, size_t size, uint8_t seed)
{
	uint8_t *bytes = ptr;

	for (size_t i = 0; i < size; i++)
		bytes[i] = stamp_byte(i, seed);
}

static inline bool is_stamped(const void *ptr, size_t size, uint8_t seed)
{
	const uint8_t *bytes = ptr;

	for (size_t i = 0; i < size; i++) {
		if (bytes[i] != stamp_byte(i, seed))
			return false;
	}
	return true;
}

static inline bool all_bytes_are(const void *ptr, size_t size, uint8_t value)
{
	const uint8_t *bytes = ptr;

	for (size_t i = 0; i < size; i++) {
		if (bytes[i] != value)
			return false;
	}
	return true;
}

#endif
