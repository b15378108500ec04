// SPDX-License-Identifier: MIT
/* Reads a contender as it was typed, and gives it its environment. */
#include "contender.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/environment.h"
#include "../common/text.h"
#include "progress.h"

#define SEPARATORS ",: "

static bool starts_setting(const char *text)
{
	size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

	return length && !isdigit((unsigned char)*text) && text[length] == '=';
}

/*
 * Takes the next part off @text. A separator counts only before a variable in
 * capitals, since paths and values (MALLOC_CONF's, say) hold them too.
 */
static char *take_part(const char **text)
{
	const char *start = *text, *end = start;
	size_t gap = 0;

	for (; *end; end++) {
		gap = strspn(end, SEPARATORS);
		if (gap && (!end[gap] || starts_setting(end + gap)))
			break;
	}
	*text = *end ? end + gap : end;
	return xasprintf("%.*s", (int)(end - start), start);
}

void contender_rename(struct contender *contender, char *name)
{
	free(contender->name);
	contender->name = text_printable(name);
	free(name);
}

static void set_name(struct contender *contender)
{
	char *name = xasprintf("%s", basename(contender->allocator));

	for (size_t i = 0; i < contender->settings.count; i++) {
		char *longer =
			xasprintf("%s,%s", name, contender->settings.items[i]);

		free(name);
		name = longer;
	}
	contender_rename(contender, name);
}

struct contender contender_parse(const char *text)
{
	struct contender contender = { 0 };

	text += strspn(text, " ");
	contender.allocator =
		starts_setting(text) ? xasprintf("tlsf") : take_part(&text);
	while (*text) {
		if (!strncmp(text, "LD_PRELOAD=", strlen("LD_PRELOAD=")))
			fail("LD_PRELOAD is not a setting: give the library's path to --with");
		list_add(&contender.settings, take_part(&text));
	}
	set_name(&contender);
	return contender;
}

void contender_resolve_auto(struct contender *contender, const char *size)
{
	for (size_t i = 0; i < contender->settings.count; i++) {
		char *old = contender->settings.items[i];

		if (strcasecmp(old, "TLSF_RESERVE=auto") &&
		    strcasecmp(old, "TLSF_LIMIT=auto"))
			continue;
		if (!size)
			fail("%s: TLSF reported no size for this command", old);
		contender->settings.items[i] =
			xasprintf("%.*s=%s", (int)strcspn(old, "="), old, size);
		free(old);
	}
	set_name(contender);
}

struct list contender_environment(const struct contender *contender)
{
	struct list environment = environment_inherit();

	for (size_t i = 0; i < contender->settings.count; i++)
		environment_put(&environment,
				xasprintf("%s", contender->settings.items[i]));
	if (contender->library)
		environment_preload(&environment, contender->library);
	return environment;
}
