/* SPDX-License-Identifier: MIT */
/*
 * TLSF_CHECK=1: every block is guarded (guard.h), in a carrier from the plain
 * heap. Such a block has no tag and lies in no slab, so the fast paths pass it
 * on to these without being told.
 */
#ifndef PRELOAD_CHECKED_H
#define PRELOAD_CHECKED_H

#include "blocks/own.h"
#include "blocks/request.h"

void checked_start(void);

void *checked_alloc(const struct request *request);

/* Empties the quarantine. */
void checked_flush(void);

/* For its owner: stops the program if a block in @own has been damaged. */
void checked_audit_own(struct own_pool *own);

/* These also take the blocks handed out before the settings were read. */
void checked_free(void *ptr);
void *checked_resize(void *ptr, size_t size);
size_t checked_usable(void *ptr);

#endif
