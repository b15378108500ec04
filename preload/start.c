// SPDX-License-Identifier: MIT
#include "start.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "cache.h"
#include "checked.h"
#include "reserve.h"
#include "settings.h"
#include "stats.h"
#include "system.h"

uint64_t secret;
uint8_t bin_table[CACHED_MAX / BIN_STEP + 1];

extern HIDDEN const ElfW(Ehdr) __ehdr_start;

/* libc's canary is made of these bytes too, so neither half is used alone. */
static uint64_t secret_make(void)
{
	uint64_t random[2];

	memcpy(random, (const void *)getauxval(AT_RANDOM), sizeof(random));

	/* Odd, so no key is 0. With the top bit set, no pointer is a tag. */
	return (random[0] * 0x9e3779b97f4a7c15 ^ random[1]) |
	       (uint64_t)1 << 63 | 1;
}

/* The secret says that all is ready, so it is last: a signal may call in. */
void start_allocator(void)
{
	bins_start();
	heap_start();
	cache_start();
	__atomic_store_n(&secret, secret_make(), __ATOMIC_RELEASE);
}

void start_visit_image(void (*writable)(struct range range),
		       void (*constant)(struct range range))
{
	uintptr_t base = (uintptr_t)&__ehdr_start;
	const ElfW(Phdr) *segments =
		(const void *)(base + __ehdr_start.e_phoff);
	uintptr_t relro_end = 0;

	for (size_t i = 0; i < __ehdr_start.e_phnum; i++) {
		if (segments[i].p_type == PT_GNU_RELRO)
			relro_end = base + segments[i].p_vaddr +
				    segments[i].p_memsz;
	}
	for (size_t i = 0; i < __ehdr_start.e_phnum; i++) {
		uintptr_t start = base + segments[i].p_vaddr;
		uintptr_t end = start + segments[i].p_memsz;
		uintptr_t split = segments[i].p_flags & PF_W ?
					  clamp_size(relro_end, start, end) :
					  end;

		if (segments[i].p_type != PT_LOAD)
			continue;
		if (constant && start < split)
			constant((struct range){ start, split });
		if (split < end)
			writable((struct range){ split, end });
	}
}

/* Other libraries' constructors may have allocated already, without a cache. */
__attribute__((constructor)) static void start_settings(void)
{
	int saved_errno = errno;

	settings_read();
	if (settings.stats || settings.reserve) {
		start_if_needed();
		stats_start();
		reserve_start();
		stats_write();
	}
	if (settings.check)
		checked_start();
	errno = saved_errno;
}
