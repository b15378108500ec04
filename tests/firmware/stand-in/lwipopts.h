/* SPDX-License-Identifier: MIT */
/* A project's options, for lwIP's real headers. */
#define NO_SYS 1
#define LWIP_NETCONN 0
#define LWIP_SOCKET 0
#ifndef MEM_ALIGNMENT
#define MEM_ALIGNMENT 32
#endif

#ifndef MEM_CUSTOM_ALLOCATOR
#define MEM_LIBC_MALLOC 1
#endif

#include <tlsf/lwip.h>
