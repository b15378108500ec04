/* SPDX-License-Identifier: MIT */
/* Environment variables as people type them: any case, with spaces around. */
#ifndef TLSF_LINUX_SETTING_H
#define TLSF_LINUX_SETTING_H

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

/* Exit status for a setting that cannot be met, as ld.so's for a library. */
#define EXIT_BAD_SETTING 127

static inline const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

static inline bool is_blank(const char *text)
{
	return !*skip_spaces(text);
}

/* tolower() would follow the program's locale. */
static inline char lower_case(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Whether @text is the lower-case @word, in any case, and then nothing. */
static inline bool is_word(const char *text, const char *word)
{
	for (; *word; word++, text++) {
		if (lower_case(*text) != *word)
			return false;
	}
	return is_blank(text);
}

/* 1, yes, true, on, and their opposites. */
static inline bool parse_switch(const char *text, bool *on)
{
	static const char words[][6] = { "0",	  "1",	  "no",	 "yes",
					 "false", "true", "off", "on" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (is_word(skip_spaces(text), words[i])) {
			*on = i % 2;
			return true;
		}
	}
	return false;
}

/* NULL if it is unset or blank. */
static inline const char *variable(const char *name)
{
	const char *text = secure_getenv(name);

	return text && !is_blank(text) ? text : NULL;
}

static inline _Noreturn void refuse_setting(const char *name, const char *text,
					    const char *forms)
{
	tlsf_report("%s=%.100s is not understood: give %s", name, text, forms);
	_exit(EXIT_BAD_SETTING);
}

/* What the switch @name means when it is @text, or @unset if that is NULL. */
static inline bool read_switch(const char *name, const char *text, bool unset)
{
	bool on = unset;

	if (text && !parse_switch(text, &on))
		refuse_setting(name, text,
			       "1 or 0 (or yes, no, true, false, on, off)");
	return on;
}

static inline bool switch_variable(const char *name)
{
	return read_switch(name, variable(name), false);
}

#endif
