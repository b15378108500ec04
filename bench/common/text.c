// SPDX-License-Identifier: MIT
/* Formats figures, and makes users' text safe to print. */
#include "text.h"

#include <ctype.h>
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "alloc.h"

static struct label scale(double value, double step, const char *const *unit)
{
	struct label label;

	for (; value >= 999.5 && unit[1]; unit++)
		value /= step;
	snprintf(label.text, sizeof(label.text), "%.*f %s",
		 (value < 9.995) + (value < 99.95), value, *unit);
	return label;
}

struct label text_seconds(double seconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };
	struct label label;

	if (seconds >= 100e-9)
		return scale(seconds * 1e9, 1000, units);
	snprintf(label.text, sizeof(label.text), "%.0f ns", seconds * 1e9);
	return label;
}

struct label text_bytes(double bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", NULL };

	return scale(bytes / 1024, 1024, units);
}

struct label text_count(double count)
{
	static const char *const units[] = { "k", "M", "G", NULL };
	struct label label;

	if (count >= 100000)
		return scale(count / 1000, 1000, units);
	snprintf(label.text, sizeof(label.text), "%.0f", count);
	return label;
}

size_t text_character_size(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *byte = (const unsigned char *)text;
	size_t size = byte[0] >= 0xf0 ? 4 : byte[0] >= 0xe0 ? 3 : 2;
	uint32_t code = byte[0] & (0x7f >> size);

	if (byte[0] < 0x80)
		return 1;
	if (byte[0] < 0xc0 || byte[0] >= 0xf8)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (byte[i] & 0x3f);
	}
	/* Overlong forms, surrogates, and what XML does not allow. */
	if (code < least[size] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff) || (code | 1) == 0xffff)
		return 0;
	return size;
}

/* Terminals also obey U+0080 to U+009F, of which one stands for ESC [. */
static bool is_control(const char *character)
{
	const unsigned char *byte = (const unsigned char *)character;

	return iscntrl(byte[0]) || (byte[0] == 0xc2 && byte[1] < 0xa0);
}

char *text_printable(const char *text)
{
	char *copy = xasprintf("%s", text);

	for (char *at = copy; *at;) {
		size_t size = text_character_size(at);

		if (size && !is_control(at)) {
			at += size;
		} else {
			*at = isspace((unsigned char)*at) ? ' ' : '?';
			at++;
		}
	}
	return copy;
}

static bool needs_quotes(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at))
			return true;
	return !*word;
}

static void print_quoted(FILE *stream, const char *word)
{
	fputc('\'', stream);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", stream);
		else
			fputc(*word, stream);
	fputc('\'', stream);
}

char *text_command(char *const *words)
{
	char *line, *printable;
	size_t size;
	FILE *stream = open_memstream(&line, &size);

	if (!stream)
		err(EXIT_FAILURE, "open_memstream");
	for (; *words; words++) {
		if (needs_quotes(*words))
			print_quoted(stream, *words);
		else
			fputs(*words, stream);
		if (words[1])
			fputc(' ', stream);
	}
	fclose(stream);
	printable = text_printable(line);
	free(line);
	return printable;
}

void text_print_json(const char *text)
{
	if (!text) {
		fputs("null", stdout);
		return;
	}
	putchar('"');
	while (*text) {
		size_t size = text_character_size(text);

		if (!size)
			fputs("\\ufffd", stdout);
		else if (*text == '"' || *text == '\\')
			printf("\\%c", *text);
		else if ((unsigned char)*text < ' ')
			printf("\\u%04x", *text);
		else
			fwrite(text, size, 1, stdout);
		text += size ? size : 1;
	}
	putchar('"');
}
