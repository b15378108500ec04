// SPDX-License-Identifier: MIT
/* Sets up the layers at the first call, and the program's own settings. */
#include "start.h"

#include <string.h>
#include <sys/auxv.h>

#include "os/settings.h"
#include "reserve.h"
#include "thread/thread.h"

/* libc's canary is made of these bytes too, so neither half is used alone. */
static uint64_t random_word(uint64_t odd)
{
	uint64_t halves[2];

	memcpy(halves, (const void *)getauxval(AT_RANDOM), sizeof(halves));
	return halves[0] * odd ^ halves[1];
}

/* The secret says that all is ready, so it is last: a signal may call in. */
void start_allocator(void)
{
	bins_start();
	map_start(random_word(0xd1342543de82ef95) >> 24,
		  settings_mention_reserve());
	thread_watch_exits();
	__atomic_store_n(&secret,
			 random_word(0x9e3779b97f4a7c15) | (uint64_t)1 << 63 |
				 1,
			 __ATOMIC_RELEASE);
	if (settings_are_built_in() && !settings_are_known()) {
		settings_read();
		reserve_start();
	}
}
