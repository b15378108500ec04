// SPDX-License-Identifier: MIT
/* Keeps track of the commas in JSON, and never prints half an object. */
#include "json.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/text.h"

static unsigned int depth;
static bool follows_value;

/* An error may exit, so stdout is a buffer until the last bracket. */
static FILE *real_stdout;
static char *held;
static size_t held_size;

static void hold_output(void)
{
	real_stdout = stdout;
	stdout = open_memstream(&held, &held_size);
	if (!stdout)
		errx(EXIT_FAILURE, "out of memory");
}

static void release_output(void)
{
	if (ferror(stdout) || fclose(stdout))
		errx(EXIT_FAILURE, "out of memory");
	stdout = real_stdout;
	puts(held);
	free(held);
}

static void begin_value(const char *key)
{
	if (follows_value)
		fputs(", ", stdout);
	if (key)
		printf("\"%s\": ", key);
	follows_value = true;
}

void json_open(const char *key, char bracket)
{
	if (!depth)
		hold_output();
	begin_value(key);
	putchar(bracket);
	follows_value = false;
	depth++;
}

void json_close(char bracket)
{
	putchar(bracket);
	follows_value = --depth;
	if (!depth)
		release_output();
}

void json_number(const char *key, uint64_t number)
{
	begin_value(key);
	printf("%" PRIu64, number);
}

void json_real(const char *key, double number)
{
	begin_value(key);
	printf("%.2f", number);
}

void json_flag(const char *key, bool flag)
{
	begin_value(key);
	fputs(flag ? "true" : "false", stdout);
}

void json_address(const char *key, uint64_t address)
{
	begin_value(key);
	printf("\"%#" PRIx64 "\"", address);
}

void json_text(const char *key, const char *text)
{
	begin_value(key);
	text_print_json(text);
}

void json_texts(const char *key, const struct list *texts)
{
	json_open(key, '[');
	for (size_t i = 0; i < texts->count; i++)
		json_text(NULL, texts->items[i]);
	json_close(']');
}
