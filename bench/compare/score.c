// SPDX-License-Identifier: MIT
/*
 * Finds the score in a load's output. The pattern only points at the figure,
 * which is then read whole and with its unit. Otherwise ".*([0-9]+)" would give
 * the last digit alone, and wrk's "990.00us" would exceed its "1.01ms".
 */
#include "score.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"

#define DIGITS "0123456789"
#define KIB 1024.0

static const struct unit {
	const char *name;
	double factor;
	enum dimension dimension;
} units[] = {
	{ "k", 1e3, DIMENSION_NONE },
	{ "K", 1e3, DIMENSION_NONE },
	{ "M", 1e6, DIMENSION_NONE },
	{ "G", 1e9, DIMENSION_NONE },
	{ "ns", 1e-9, DIMENSION_SECONDS },
	{ "us", 1e-6, DIMENSION_SECONDS },
	{ "\xc2\xb5s", 1e-6, DIMENSION_SECONDS },
	{ "usec", 1e-6, DIMENSION_SECONDS },
	{ "ms", 1e-3, DIMENSION_SECONDS },
	{ "msec", 1e-3, DIMENSION_SECONDS },
	{ "s", 1, DIMENSION_SECONDS },
	{ "sec", 1, DIMENSION_SECONDS },
	{ "secs", 1, DIMENSION_SECONDS },
	{ "seconds", 1, DIMENSION_SECONDS },
	{ "B", 1, DIMENSION_BYTES },
	{ "KB", KIB, DIMENSION_BYTES },
	{ "KiB", KIB, DIMENSION_BYTES },
	{ "MB", KIB * 1024, DIMENSION_BYTES },
	{ "MiB", KIB * 1024, DIMENSION_BYTES },
	{ "GB", KIB * 1024 * 1024, DIMENSION_BYTES },
	{ "GiB", KIB * 1024 * 1024, DIMENSION_BYTES },
	{ 0 },
};

/* POSIX has no \d, and no escapes at all between brackets; people type both. */
static char *translate_classes(const char *text)
{
	char *posix = xcalloc(strlen(text) + 1, sizeof("[:space:]"));
	char *end = posix;
	bool in_brackets = false;

	while (*text) {
		size_t size = text[0] == '\\' && text[1] ? 2 : 1;

		if (!strncmp(text, "\\d", 2)) {
			end = stpcpy(end, in_brackets ? "0-9" : "[0-9]");
		} else if (in_brackets && !strncmp(text, "\\s", 2)) {
			end = stpcpy(end, "[:space:]");
		} else {
			if (in_brackets && !strncmp(text, "[:", 2) &&
			    strstr(text, ":]"))
				size = strstr(text, ":]") + 2 - text;
			else if (*text == '[' || *text == ']')
				in_brackets = *text == '[';
			end = mempcpy(end, text, size);
		}
		text += size;
	}
	return posix;
}

char *score_compile(struct score_pattern *pattern, const char *text)
{
	char *posix = translate_classes(text);
	int error = regcomp(&pattern->regex, posix, REG_EXTENDED);
	char words[128];

	pattern->text = text;
	pattern->is_label = !pattern->regex.re_nsub && !strstr(posix, "0-9") &&
			    !strstr(posix, "[:digit:]");
	free(posix);
	if (!error)
		return *text ? NULL : xasprintf("it is empty");
	regerror(error, &pattern->regex, words, sizeof(words));
	return xasprintf("%s", words);
}

/* The length of the figure at @text, such as "1,234.5" or "2e6", or 0. */
static size_t figure_length(const char *text)
{
	size_t length = strspn(text, DIGITS);

	if (length && length <= 3)
		while (text[length] == ',' &&
		       strspn(text + length + 1, DIGITS) == 3)
			length += 4;
	if (text[length] == '.' && strspn(text + length + 1, DIGITS))
		length += 1 + strspn(text + length + 1, DIGITS);
	if (length && tolower((unsigned char)text[length]) == 'e') {
		const char *power = text + length + 1;

		power += *power == '+' || *power == '-';
		if (strspn(power, DIGITS))
			length = power + strspn(power, DIGITS) - text;
	}
	return length;
}

/* Counts the figures that overlap the span. @last is the last of them. */
static int find_figures(const char *line, regmatch_t span, const char **last)
{
	int count = 0;

	for (const char *at = line; at < line + span.rm_eo;) {
		size_t length = figure_length(at);

		if (length && at + length > line + span.rm_so) {
			*last = at;
			count++;
		}
		at += length ? length : 1;
	}
	return count;
}

static void apply_unit(struct score *score, const char *text)
{
	text += *text == ' ';
	for (const struct unit *unit = units; unit->name; unit++) {
		size_t length = strlen(unit->name);

		if (!strncmp(text, unit->name, length) &&
		    !isalnum((unsigned char)text[length])) {
			score->value *= unit->factor;
			score->dimension = unit->dimension;
		}
	}
}

static void read_figure(struct score *score, const char *figure)
{
	size_t length = figure_length(figure), kept = 0;
	char *plain = xcalloc(length + 1, 1);

	for (size_t i = 0; i < length; i++)
		if (figure[i] != ',')
			plain[kept++] = figure[i];
	score->value = strtod(plain, NULL);
	free(plain);
	apply_unit(score, figure + length);
}

static bool is_negative(const char *line, const char *figure)
{
	return figure > line && figure[-1] == '-' &&
	       (figure == line + 1 || strchr(" \t:=", figure[-2]));
}

/* @match is the whole match, and then the first group. */
static const char *read_match(struct score *score,
			      const struct score_pattern *pattern,
			      const char *line, const regmatch_t match[2])
{
	bool has_group = pattern->regex.re_nsub;
	const char *figure = NULL;

	if (pattern->is_label) {
		figure = line + match->rm_eo;
		figure += strspn(figure, " \t:=\"");
	} else if (find_figures(line, match[has_group], &figure) > 1 &&
		   has_group) {
		return "finds more than one number in its first parentheses";
	}
	if (!figure || !figure_length(figure))
		return has_group ?
			       "finds no number in its first parentheses" :
			       "matches, but no number follows; mark the figure with ([0-9.]+)";
	read_figure(score, figure);
	if (is_negative(line, figure) || !score->value ||
	    !isfinite(score->value))
		return "needs a figure above zero, to take ratios of";
	return NULL;
}

const char *score_read(struct score *score, const struct score_pattern *pattern,
		       FILE *output)
{
	const char *problem = "matches no line";
	char *text = NULL;
	size_t size = 0;

	/* A progress display ends its lines with a carriage return alone. */
	while (getline(&text, &size, output) > 0) {
		for (char *rest = text, *line;
		     (line = strsep(&rest, "\r\n"));) {
			regmatch_t match[2];

			if (!*line ||
			    regexec(&pattern->regex, line, 2, match, 0))
				continue;
			*score = (struct score){ 0 };
			snprintf(score->line, sizeof(score->line), "%s",
				 line + strspn(line, " \t"));
			problem = read_match(score, pattern, line, match);
		}
	}
	free(text);
	return problem;
}

struct label score_label(enum dimension dimension, double value)
{
	struct label label;

	if (dimension == DIMENSION_SECONDS)
		return text_seconds(value);
	if (dimension == DIMENSION_BYTES)
		return text_bytes(value);
	if (value >= 99.95)
		return text_count(value);
	snprintf(label.text, sizeof(label.text), "%#.3g", value);
	return label;
}
