/* SPDX-License-Identifier: MIT */
/*
 * Some calls learn all they need from the header before a pointer. That will
 * not do once a pool is checked, as its blocks have none, nor under Memcheck,
 * which must not see one read. From then on those calls take a detour.
 */
#ifndef TLSF_DETOUR_H
#define TLSF_DETOUR_H

#include "../core/compiler.h"
#include "../tlsf.h"

struct detour {
	/*
	 * The pool to give @ptr to, or NULL. @current is the default pool, and
	 * @freed what to report of a freed block that no pool will judge.
	 */
	void *(*handle_of)(void *ptr, void *current, enum tlsf_misuse freed);
	size_t (*usable)(void *ptr);
};

extern const struct detour *tlsf_detour;
extern uintptr_t tlsf_detour_up_to;

/* One comparison, in place of the test for NULL that the caller needs anyway.
 */
static inline bool is_null_or_detoured(const void *ptr)
{
	return unlikely((uintptr_t)ptr <= tlsf_detour_up_to);
}

static inline void detour_open(const struct detour *detour)
{
	if (tlsf_detour_up_to)
		return;
	tlsf_detour = detour;
	__atomic_store_n(&tlsf_detour_up_to, UINTPTR_MAX, __ATOMIC_RELEASE);
}

#endif
