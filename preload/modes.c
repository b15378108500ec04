// SPDX-License-Identifier: MIT
/* The constructor: reads the settings, and starts the modes they ask for. */
#include <errno.h>

#include "checked.h"
#include "os/settings.h"
#include "reserve.h"
#include "start.h"
#include "stats.h"

/* Other libraries' constructors may have allocated already, without a cache. */
__attribute__((constructor)) static void modes_start(void)
{
	int saved_errno = errno;

	settings_read();
	if (settings.stats || settings.reserve) {
		start_if_needed();
		stats_start();
		reserve_start();
		stats_begin();
	}
	if (settings.check)
		checked_start();
	errno = saved_errno;
}
