// SPDX-License-Identifier: MIT
/*
 * Reads one figure, such as "1,234.5", "1.1Gbps" or "1m2.0s". A notation that
 * could mean two things is still taken to its end, so that no part of it passes
 * for a figure, and is marked as a problem.
 */
#include "figure.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

static const struct {
	const char *names;
	double seconds;
} times[] = {
	{ "ns nsec nsecs nanoseconds", 1e-9 },
	/* The micro sign and the Greek letter look alike. */
	{ "us usec usecs microseconds \xc2\xb5s \xce\xbcs", 1e-6 },
	{ "ms msec msecs millis milliseconds", 1e-3 },
	{ "s sec secs second seconds", 1 },
	{ "min mins minute minutes", 60 },
	{ "h hour hours", 3600 },
	{ 0 },
};

static const char byte_units[] = "B Bps byte bytes Byte Bytes";
static const char counted_units[] =
	"b/s bit bits bps Hz IOPS msg msgs op ops pps qps req reqs rps tps";

static bool is_digit(char character)
{
	return isdigit((unsigned char)character);
}

static bool is_letter(char character)
{
	return isalpha((unsigned char)character);
}

/* The length of the word at @text if it is one of @names, and otherwise 0. */
static size_t name_length(const char *text, const char *names)
{
	while (*names) {
		size_t length = strcspn(names, " ");

		if (!strncmp(text, names, length) && !is_letter(text[length]))
			return length;
		names += length + !!names[length];
	}
	return 0;
}

static bool is_thousands(const char *text, char separator)
{
	return *text == separator && strspn(text + 1, DIGITS) == 3;
}

/* The length of the number at @text, such as "1,234.5" or "2e6", or 0. */
static size_t number_length(const char *text)
{
	size_t length = strspn(text, DIGITS);

	if (length && length <= 3 && *text != '0')
		while (is_thousands(text + length, ','))
			length += 4;
	if (text[length] == '.' && is_digit(text[length + 1]))
		length += 1 + strspn(text + length + 1, DIGITS);
	if (length && tolower((unsigned char)text[length]) == 'e') {
		const char *power = text + length + 1;

		power += *power == '+' || *power == '-';
		if (is_digit(*power))
			length = power + strspn(power, DIGITS) - text;
	}
	return length;
}

static double number_value(const char *text)
{
	size_t length = number_length(text), kept = 0;
	char *plain = xcalloc(length + 1, 1);
	double value;

	for (size_t i = 0; i < length; i++)
		if (text[i] != ',')
			plain[kept++] = text[i];
	value = strtod(plain, NULL);
	free(plain);
	return value;
}

/* Takes in the rest of "1.234,5", "1'234", "1 234" or "1:01.50". */
static void join_strays(struct figure *figure, bool ends_name)
{
	const char *end = figure->end;

	/* In "p99 123" and "p99:123" the first digits belong to a name. */
	if (!ends_name && end - figure->start <= 3 &&
	    figure->start + strspn(figure->start, DIGITS) == end)
		while (is_thousands(end, ' '))
			end += 4;
	while (*end && strchr(ends_name ? ".,'_" : ".,'_:", *end) &&
	       is_digit(end[1]))
		end += 1 + strspn(end + 1, DIGITS);
	if (end != figure->end)
		figure->problem =
			"finds digits that are not one number like 1,234.5; if they are several, put the separator right beside the parentheses";
	figure->end = end;
}

/* The seconds in the unit of time at @text, or 0. Moves @text past it. */
static double take_time_unit(const char **text)
{
	const char *at = *text + strspn(*text, BLANKS);

	for (size_t i = 0; times[i].names; i++) {
		size_t length = name_length(at, times[i].names);

		if (length) {
			*text = at + length;
			return times[i].seconds;
		}
	}
	return 0;
}

/* Adds up "1h2m3.5s" or "1 min 2 s". Returns its end, or NULL if no time. */
static const char *apply_time(struct figure *figure)
{
	const char *rest = figure->end, *number = figure->start;
	double total = 0, last_unit = INFINITY;

	do {
		const char *end = number + number_length(number), *next = end;
		double unit = take_time_unit(&next);

		/* With no part after it, "m" might be milli or million. */
		if (*end == 'm' && is_digit(end[1 + (end[1] == ' ')])) {
			unit = 60;
			next = end + 1;
		}
		if (!unit || unit >= last_unit)
			break;
		total += number_value(number) * unit;
		last_unit = unit;
		figure->end = end;
		rest = next;
		/* "2s 5ms" is more likely to be two columns than one time. */
		number = next + (*next == ' ' && unit >= 60);
	} while (is_digit(*number));
	if (isinf(last_unit))
		return NULL;
	if (rest[-1] == 'm' || is_digit(*rest))
		figure->problem = "finds a time in a form that it cannot read";
	figure->value = total;
	figure->dimension = DIMENSION_SECONDS;
	return rest;
}

/* Applies "k", "MiB" or the G of "Gbps". Returns what is left. */
static const char *apply_size(struct figure *figure)
{
	static const char prefixes[] = "KMGT";
	const char *text = figure->end + strspn(figure->end, BLANKS);
	const char *prefix =
		*text ? strchr(prefixes, *text == 'k' ? 'K' : *text) : NULL;
	double power = prefix ? (double)(prefix - prefixes + 1) : 0;
	bool is_binary = prefix && text[1] == 'i';
	const char *unit = text + !!prefix + is_binary;
	size_t length = name_length(unit, byte_units);

	if (length) {
		figure->value *= pow(1024, power);
		figure->dimension = DIMENSION_BYTES;
		return unit + length;
	}
	if (prefix && (!is_letter(*unit) || name_length(unit, counted_units))) {
		figure->value *= pow(is_binary ? 1024 : 1000, power);
		return unit + strspn(unit, BLANKS);
	}
	if (text == figure->end && *text && strchr("kKMGTmun\xc2\xce", *text) &&
	    strncmp(text, "\xc2\xb1", 2) && !name_length(text, counted_units))
		figure->problem = "does not know the unit of its figure";
	return text;
}

static void keep_word(struct figure *figure, const char *text)
{
	int length = 0;

	while (is_letter(text[length]) || text[length] == '/' ||
	       !isascii(text[length]))
		length++;
	snprintf(figure->word, sizeof(figure->word), "%.*s", length, text);
}

bool figure_read(struct figure *figure, const char *line, const char *text)
{
	size_t length = number_length(text);
	const char *rest;

	if (!length)
		return false;
	*figure = (struct figure){ .start = text,
				   .end = text + length,
				   .value = number_value(text) };
	join_strays(figure, text > line && is_letter(text[-1]));
	if (figure->problem)
		return true;
	rest = apply_time(figure);
	keep_word(figure, rest ? rest : apply_size(figure));
	/* After a letter or a digit it is a hyphen. */
	if (text > line && text[-1] == '-' &&
	    (text == line + 1 || !isalnum((unsigned char)text[-2])))
		figure->value = -figure->value;
	return true;
}
