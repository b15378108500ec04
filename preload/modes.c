// SPDX-License-Identifier: MIT
/* The constructor: reads the settings, and starts the modes they ask for. */
#include <errno.h>

#include "checked.h"
#include "os/settings.h"
#include "reserve.h"
#include "start.h"
#include "stats.h"

/*
 * Other libraries' constructors may have allocated already, without a cache.
 * The priority puts this before the program's own, in a static link.
 */
__attribute__((constructor(101))) static void modes_start(void)
{
	int saved_errno = errno;

	settings_read();
	settings_say_ignored();
	if (settings.stats || settings.reserve_wanted)
		start_if_needed();
	reserve_start();
	if (settings.reserve)
		reserve_watch_forks();
	if (settings.stats || settings.reserve)
		stats_start();
	if (settings.check)
		checked_start();
	errno = saved_errno;
}
