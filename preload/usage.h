/* SPDX-License-Identifier: MIT */
/* The heap's figures, and the reserve that would hold it. */
#ifndef PRELOAD_USAGE_H
#define PRELOAD_USAGE_H

#include "os/base.h"
#include "tlsf/malloc.h"

extern HIDDEN size_t breach_count;

/* Constant time. */
struct tlsf_usage usage_now(void);

#endif
