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

#define ESCAPE '\033'

static const char no_number[] =
	"matches, but no number follows; mark the figure with ([0-9.]+)";
static const char unclear_comma[] =
	"cannot tell whether a comma is part of its figure; write ([0-9,.]+) if it is, and ,([0-9.]+) or ([0-9.]+), if not";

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

/* The character that the piece of a pattern at @text stands for. */
static char literal_at(const char *text)
{
	return strncmp(text, "\\s", 2) ? *text : ' ';
}

static void find_neighbours(struct score_pattern *pattern)
{
	const char *text = pattern->text, *open = text, *before;

	while (*open && *open != '(')
		open += open[0] == '\\' && open[1] ? 2 : 1;
	if (!strchr(open, ')'))
		return;
	for (before = open; before > text && strchr("*+?", before[-1]);)
		before--;
	if (before > text + 1 && before[-2] == '\\')
		pattern->before = literal_at(before - 2);
	else if (before > text)
		pattern->before = before[-1];
	pattern->after = literal_at(strchr(open, ')') + 1);
	/* A field of CSV that starts at a comma also ends at one. */
	if (pattern->before == ',' || !strncmp(open, "([^,]", strlen("([^,]")))
		pattern->before = pattern->after = ',';
}

char *score_compile(struct score_pattern *pattern, const char *text)
{
	char *posix = translate_classes(text);
	int error = regcomp(&pattern->regex, posix, REG_EXTENDED);
	char words[128];

	pattern->text = text;
	pattern->before = pattern->after = '\0';
	find_neighbours(pattern);
	pattern->is_label = !pattern->regex.re_nsub && !strstr(posix, "0-9") &&
			    !strstr(posix, "[:digit:]");
	free(posix);
	if (!error)
		return *text ? NULL : xasprintf("it is empty");
	regerror(error, &pattern->regex, words, sizeof(words));
	return xasprintf("%s", words);
}

/* The length of the terminal's escape sequence that starts at @text. */
static size_t escape_length(const char *text)
{
	size_t length = 1;

	if (text[1] == ']') {
		length += strcspn(text + 1, "\a\033");
		return length + (text[length] == '\a');
	}
	if (text[1] == '[')
		length = 2 + strspn(text + 2, "0123456789:;<=>?");
	while (text[length] >= ' ' && text[length] <= '/')
		length++;
	return length + !!text[length];
}

/* Drops colours, and puts ASCII for the typographic marks found in numbers. */
static void make_plain(char *line)
{
	/* Each is a character in UTF-8, and then the plain one for it. */
	static const char *const marks[] = {
		"\xc2\xa0 ",	 /* no-break space */
		"\xe2\x80\x89 ", /* thin space */
		"\xe2\x80\xaf ", /* narrow no-break space */
		"\xe2\x80\x99'", /* apostrophe */
		"\xe2\x88\x92-", /* minus */
		NULL,
	};
	const char *from = line;

	while (*from) {
		const char *const *mark = marks;

		while (*mark && strncmp(from, *mark, strlen(*mark) - 1))
			mark++;
		if (*mark) {
			*line++ = (*mark)[strlen(*mark) - 1];
			from += strlen(*mark) - 1;
		} else if (*from == ESCAPE) {
			from += escape_length(from);
		} else {
			*line++ = *from++;
		}
	}
	*line = '\0';
}

/* Counts the figures that overlap @start to @end. @last is the last of them. */
static int find_figures(const char *line, const char *start, const char *end,
			struct figure *last)
{
	struct figure figure;
	int count = 0;

	for (const char *at = line; at < end;) {
		if (!figure_read(&figure, line, at)) {
			at++;
			continue;
		}
		at = figure.end;
		if (at > start) {
			*last = figure;
			count++;
		}
	}
	return count;
}

static bool has_comma(const char *start, const char *end)
{
	return start < end && memchr(start, ',', end - start);
}

static bool is_separator(char found, char named)
{
	return found == named && found && strchr(",: ", found);
}

/* Reads the figure that the pattern points at from @start to @end. */
static const char *read_span(struct figure *figure,
			     const struct score_pattern *pattern,
			     const char *line, const char *start, char *end)
{
	int count;

	/* A separator that the pattern itself names is no part of a number. */
	if (start > line && is_separator(start[-1], pattern->before))
		line = start;
	if (is_separator(*end, pattern->after) &&
	    isdigit((unsigned char)end[1]))
		*end = '\0';
	count = find_figures(line, start, end, figure);
	if (!count)
		return pattern->regex.re_nsub ?
			       "finds no number in its first parentheses" :
			       no_number;
	if (count > 1 && pattern->regex.re_nsub)
		return "finds more than one number in its first parentheses";
	if (has_comma(figure->start, start) || has_comma(end, figure->end))
		return unclear_comma;
	return NULL;
}

static const char *read_after_label(struct figure *figure, const char *line,
				    const char *label_end)
{
	const char *start = label_end + strspn(label_end, " \t:=\"");

	/* The label "p9" does not point at the last digit of "p99". */
	if (start > line && isdigit((unsigned char)start[-1]))
		return no_number;
	if (!figure_read(figure, line, start))
		return no_number;
	if (start > line && start[-1] == ',' && has_comma(start, figure->end))
		return unclear_comma;
	return NULL;
}

/* @match is the whole match, and then the first group. */
static const char *read_match(struct score *score,
			      const struct score_pattern *pattern, char *line,
			      const regmatch_t match[2])
{
	regmatch_t span = match[!!pattern->regex.re_nsub];
	struct figure figure;
	const char *problem;

	if (span.rm_so < 0)
		return "matches without its first parentheses";
	if (pattern->is_label)
		problem = read_after_label(&figure, line, line + span.rm_eo);
	else
		problem = read_span(&figure, pattern, line, line + span.rm_so,
				    line + span.rm_eo);
	if (problem || figure.problem)
		return problem ? problem : figure.problem;
	if (figure.value <= 0 || !isfinite(figure.value))
		return "needs a figure above zero, to take ratios of";
	score->value = figure.value;
	score->dimension = figure.dimension;
	memcpy(score->word, figure.word, sizeof(score->word));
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

			make_plain(line);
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
