// SPDX-License-Identifier: MIT
/* Reads the environment, once, from the constructor. */
#include "settings.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "size.h"

struct settings settings;

static size_t size_variable(const char *name)
{
	const char *text = variable(name);
	size_t size = 0;

	if (text && (!parse_size(text, &size) || size > PTRDIFF_MAX))
		refuse_variable(
			name,
			"a size that fits in memory, such as 64M, 64MiB, 0.5G or 67108864");
	return size;
}

/* A script goes by its own name as well as by its interpreter's. */
static bool program_is_listed(const char *list)
{
	const char *executed = (const char *)getauxval(AT_EXECFN);

	return list_has_name(list, program_invocation_name) ||
	       (executed && list_has_name(list, executed));
}

void settings_read(void)
{
	size_t reserve = size_variable("TLSF_RESERVE");
	size_t limit = size_variable("TLSF_LIMIT");
	const char *only = variable("TLSF_ONLY");
	const char *stats = variable("TLSF_STATS");

	if (limit && reserve > limit) {
		tlsf_report(
			"TLSF_RESERVE=%.100s is more than TLSF_LIMIT=%.100s",
			variable("TLSF_RESERVE"), variable("TLSF_LIMIT"));
		_exit(EXIT_BAD_SETTING);
	}
	if (!only || program_is_listed(only)) {
		poke(settings.reserve, reserve);
		poke(settings.limit, limit);
	}
	if (stats && !parse_switch(stats, &settings.stats)) {
		settings.stats_file = stats;
		settings.stats = true;
	}
	settings.no_huge_pages = variable("TLSF_HUGE_PAGES") &&
				 !switch_variable("TLSF_HUGE_PAGES");
	settings.check = switch_variable("TLSF_CHECK");
	settings.plain = switch_variable("TLSF_PLAIN") || settings.check;
	__atomic_store_n(&settings.known, true, __ATOMIC_RELEASE);
}
