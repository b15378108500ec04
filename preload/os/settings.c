// SPDX-License-Identifier: MIT
/* Reads the settings: from the environment, or else from tlsf_settings. */
#include "settings.h"

#include <errno.h>
#include <sys/auxv.h>

#include "tlsf/malloc.h"

#pragma weak tlsf_settings

#define PREFIX "TLSF_"
#define SEPARATORS " \t\r\n;"

enum name {
	RESERVE,
	THREAD_RESERVE,
	LIMIT,
	ONLY,
	STATS,
	PLAIN,
	CHECK,
	HUGE_PAGES,
	BREACH,
	NAMES
};

/* Arrays, not pointers: those would need relocating at every start. */
static const char names[NAMES][20] = {
	"TLSF_RESERVE", "TLSF_THREAD_RESERVE", "TLSF_LIMIT",
	"TLSF_ONLY",	"TLSF_STATS",	       "TLSF_PLAIN",
	"TLSF_CHECK",	"TLSF_HUGE_PAGES",     "TLSF_BREACH",
};

struct settings settings SELDOM_WRITTEN;

static const char *built_in[NAMES];

bool settings_are_built_in(void)
{
	const char *volatile text = tlsf_settings;

	return text;
}

bool settings_mention_reserve(void)
{
	return settings_are_built_in() || variable(names[RESERVE]) ||
	       variable(names[STATS]);
}

/* The setting that @text assigns to, or NAMES. */
static enum name name_assigned(const char *text)
{
	enum name name = 0;

	while (name < NAMES &&
	       (strncmp(text, names[name], strlen(names[name])) ||
		*skip_spaces(text + strlen(names[name])) != '='))
		name++;
	return name;
}

static _Noreturn void refuse_built_in(const char *text)
{
	tlsf_report(
		"tlsf_settings is not understood at \"%.60s\": give at most 1000 characters such as \"TLSF_RESERVE=64M TLSF_LIMIT=64M\"",
		text);
	_exit(EXIT_BAD_SETTING);
}

/* A value may hold spaces, as "64 M" does, so it ends at the next name. */
static void built_in_split(const char *text)
{
	static char copy[1001] LARGE;
	char *at = copy + strspn(text, SEPARATORS), *next, *end;

	if (strlen(text) >= sizeof(copy))
		refuse_built_in(text + sizeof(copy) - 1);
	memcpy(copy, text, strlen(text) + 1);
	for (; *at; at = next) {
		enum name name = name_assigned(at);

		if (name == NAMES)
			refuse_built_in(at);
		next = strchr(at, '=') + 1;
		built_in[name] = skip_spaces(next);
		while (*next && (strncmp(next, PREFIX, strlen(PREFIX)) ||
				 !strchr(SEPARATORS ",", next[-1])))
			next++;
		for (end = next; strchr(SEPARATORS ",", end[-1]);)
			end--;
		if (end <= built_in[name])
			built_in[name] = NULL;
		*end = '\0';
		if (built_in[name] && strchr(built_in[name], '='))
			refuse_built_in(at);
	}
}

/* NULL if it is unset or blank. */
static const char *setting(enum name name)
{
	const char *text = variable(names[name]);

	return text ? text : built_in[name];
}

static size_t size_setting(enum name name)
{
	size_t size = 0;

	if (setting(name) &&
	    (!parse_size(setting(name), &size) || size > PTRDIFF_MAX))
		refuse_setting(
			names[name], setting(name),
			"a size that fits in memory, such as 64M, 64MiB, 0.5G or 67108864");
	return size;
}

/* NULL if it is unset. */
static const struct thread_sizes *thread_setting(void)
{
	static struct thread_sizes sizes LARGE;
	const char *text = setting(THREAD_RESERVE);

	if (text && !parse_thread_sizes(text, &sizes))
		refuse_setting(
			names[THREAD_RESERVE], text,
			"a size such as 8M, sizes for up to 64 threads by name such as control:8M,audio:2M, or both, and each only once");
	return text ? &sizes : NULL;
}

static bool switch_setting(enum name name, bool unset)
{
	return read_switch(names[name], setting(name), unset);
}

static bool breach_setting(void)
{
	const char *text = setting(BREACH);

	if (!text || is_word(skip_spaces(text), "count"))
		return false;
	if (!is_word(skip_spaces(text), "abort"))
		refuse_setting(names[BREACH], text, "abort or count");
	return true;
}

/* A script goes by its own name as well as by its interpreter's. */
static bool program_is_listed(const char *list)
{
	const char *executed = (const char *)getauxval(AT_EXECFN);

	return list_has_name(list, program_invocation_name) ||
	       (executed && list_has_name(list, executed));
}

/* Checked mode never ends, since its blocks differ from the others. */
void settings_read(void)
{
	const struct thread_sizes *thread_sizes;
	size_t reserve, limit;
	const char *stats;

	if (settings_are_built_in())
		built_in_split(tlsf_settings);
	reserve = size_setting(RESERVE);
	thread_sizes = thread_setting();
	limit = size_setting(LIMIT);
	if (limit && reserve > limit) {
		tlsf_report(
			"TLSF_RESERVE=%.100s is more than TLSF_LIMIT=%.100s",
			setting(RESERVE), setting(LIMIT));
		_exit(EXIT_BAD_SETTING);
	}
	if (!setting(ONLY) || program_is_listed(setting(ONLY))) {
		settings.reserve_wanted = reserve;
		settings.limit_wanted = limit;
		settings.thread_sizes = thread_sizes;
	}
	stats = setting(STATS);
	settings.stats_file = NULL;
	if (stats && !parse_switch(stats, &settings.stats)) {
		settings.stats_file = stats;
		settings.stats = true;
	}
	settings.abort_at_breach = breach_setting();
	settings.no_huge_pages = !switch_setting(HUGE_PAGES, true);
	settings.check |= switch_setting(CHECK, false);
	settings.plain = switch_setting(PLAIN, false) || settings.check;
	__atomic_store_n(&settings.known, true, __ATOMIC_RELEASE);
}

void settings_visit_ignored(void (*visit)(const char *name))
{
	if (!getauxval(AT_SECURE))
		return;
	for (char **entry = environ; entry && *entry; entry++) {
		enum name name = name_assigned(*entry);

		if (name != NAMES && !is_blank(strchr(*entry, '=') + 1))
			visit(names[name]);
	}
}
