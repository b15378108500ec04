/* SPDX-License-Identifier: MIT */
/* What joins libc.c to newlib.c or picolibc.c. */
#ifndef TLSF_PORTS_LIBC_H
#define TLSF_PORTS_LIBC_H

/* Link-time optimisation must keep what only the C library goes on to call. */
#define KEPT __attribute__((used))

/* The C library's own lock around its allocator. */
unsigned long tlsf_libc_lock(void *context);
void tlsf_libc_unlock(void *context, unsigned long state);

#endif
