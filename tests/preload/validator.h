/* SPDX-License-Identifier: MIT */
/* What the validated copy of the preload adds. Elsewhere these are NULL. */
#ifndef TESTS_PRELOAD_VALIDATOR_H
#define TESTS_PRELOAD_VALIDATOR_H

#include <stdbool.h>

#define NOT_VALIDATED "validator.sh runs this"

__attribute__((weak)) bool tlsf_preload_has_backlog(void);

/* The first invariant that does not hold, or NULL. */
__attribute__((weak)) const char *tlsf_preload_validate(void);

/*
 * Spoils a record of a slab's @object or an area's @block. False past the last.
 */
__attribute__((weak)) bool tlsf_preload_damage(unsigned int kind, void *object,
					       void *block);

#endif
