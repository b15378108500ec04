// SPDX-License-Identifier: MIT
/* The heaps with libc's port, whose memory gives way to a linked table. */
#include <internal/heaps.h>

#include "../../pool/inspect.h"

static _Alignas(16) char listed[4096], spare[4096];
static int locks;

static unsigned long lock(void *context)
{
	(void)context;
	return ++locks;
}

static void unlock(void *context, unsigned long state)
{
	(void)context;
	require(state == (unsigned long)locks);
}

const struct heap_port tlsf_libc_port = { { lock, unlock },
					  spare,
					  spare + sizeof(spare) };
const struct tlsf_heap_entry tlsf_heap_table[] = {
	{ listed, sizeof(listed), 0 },
	{ NULL, 0, 0 },
};

static void test_sources(void)
{
	require(is_within(tlsf_heap_malloc(0, 100), listed, sizeof(listed)));
	require(locks == 1);
	require(tlsf_heap_install(spare, sizeof(spare), 5) == 1);
}

int main(void)
{
	tap_run("libc gives the lock, and the table the memory", test_sources);
	return tap_done();
}
