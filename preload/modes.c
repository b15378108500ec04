// SPDX-License-Identifier: MIT
/* The constructor: reads the settings, and starts the modes they ask for. */
#include "modes.h"

#include <errno.h>
#include <malloc.h>

#include "checked.h"
#include "os/output.h"
#include "os/settings.h"
#include "reserve.h"
#include "roster.h"
#include "start.h"
#include "stats.h"

static bool started;

/*
 * A program may hold two copies of us, one linked in and one preloaded. This
 * call changes nothing, but it starts the copy that the program's calls reach.
 */
static bool start_if_in_use(void)
{
	mallopt(0, 0);
	return peek(secret);
}

static void say_ignored(const char *name)
{
	output_start(false);
	output_notice(
		"%s is ignored in a setuid or setcap program: define tlsf_settings in it instead",
		name);
}

/*
 * Other libraries' constructors may have allocated already, without a cache.
 * The priority puts this before the program's own, in a static link.
 */
__attribute__((constructor(101))) static void modes_start(void)
{
	int saved_errno = errno;

	if (started)
		return;
	started = true;
	settings_read();
	settings_visit_ignored(say_ignored);
	if ((settings.stats || settings.reserve_wanted ||
	     settings.thread_sizes) &&
	    !start_if_in_use())
		settings = (struct settings){ .known = true };
	reserve_start();
	if (settings.reserve)
		reserve_watch_forks();
	if (settings.stats || settings.reserve)
		stats_start();
	if (settings.check)
		checked_start();
	roster_start();
	errno = saved_errno;
}

void modes_start_early(void)
{
	if (!started && environ)
		modes_start();
}
