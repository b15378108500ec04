// SPDX-License-Identifier: MIT
/* Keeps track of the commas in JSON. */
#include "json.h"

#include <inttypes.h>
#include <stdio.h>

#include "../common/text.h"

static unsigned int depth;
static bool follows_value;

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
		putchar('\n');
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
