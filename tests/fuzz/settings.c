// SPDX-License-Identifier: MIT
/* The preload's parsers of settings, against the C library's own. */
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "../../preload/os/size.h"
#include "fuzz.h"

#define SPACES " \t\r\n"
#define BLANK "[" SPACES "]*"
#define LONGEST_THREAD_SIZE 63

enum {
	SIZE_NUMBER = 1,
	SIZE_PREFIX = 3,
	SIZE_PARTS
};

static regex_t size_form, on_form, off_form;

static void compile(regex_t *form, const char *pattern)
{
	assert(!regcomp(form, pattern, REG_EXTENDED | REG_ICASE));
}

static __attribute__((constructor)) void compile_forms(void)
{
	compile(&size_form, "^" BLANK "([0-9]+\\.?[0-9]*|\\.[0-9]+)" BLANK
			    "(([kmgt])i?)?b?" BLANK "$");
	compile(&on_form, "^" BLANK "(1|yes|true|on)" BLANK "$");
	compile(&off_form, "^" BLANK "(0|no|false|off)" BLANK "$");
}

/* The bytes that @text means, or NAN. */
static long double meaning_of(const char *text)
{
	static const char prefixes[] = "kKmMgGtT";
	regmatch_t parts[SIZE_PARTS];
	const char *prefix;
	long double bytes;
	char *number;

	if (regexec(&size_form, text, SIZE_PARTS, parts, 0))
		return NAN;
	number = strndup(text, parts[SIZE_NUMBER].rm_eo);
	assert(number);
	bytes = strtold(number, NULL);
	free(number);
	if (parts[SIZE_PREFIX].rm_so < 0)
		return strchr(text, '.') ? NAN : bytes;
	prefix = strchr(prefixes, text[parts[SIZE_PREFIX].rm_so]);
	return ldexpl(bytes, 10 + (int)(prefix - prefixes) / 2 * 10);
}

/* A fraction of a byte is dropped, and strtold() may round across a whole. */
static void check_size(const char *text)
{
	long double meant = meaning_of(text);
	size_t size;

	if (!parse_size(text, &size))
		assert(isnan(meant) || meant > SIZE_MAX);
	else if (strchr(text, '.'))
		assert(meant >= size && meant - size <= 1);
	else
		assert(meant == size);
}

static void check_switch(const char *text)
{
	bool means_on = !regexec(&on_form, text, 0, NULL, 0);
	bool means_off = !regexec(&off_form, text, 0, NULL, 0);
	bool on = false;

	assert(parse_switch(text, &on) == (means_on || means_off));
	assert(on == means_on);
}

static char *trimmed(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(SPACES, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, SPACES);
}

/* Consumes @list. A name with commas or spaces round it cannot be listed. */
static void check_list(char *list, char *name)
{
	bool found = list_has_name(list, name);
	bool listed = false;
	size_t length;

	name = basename(name);
	length = strlen(name);
	if (strchr(name, ',') || strlen(trimmed(name)) != length)
		return;
	while (list)
		listed |= !strcmp(trimmed(basename(strsep(&list, ","))), name);
	assert(found == (listed && length));
}

/* Consumes @item. Returns whether it is valid, and if so adds it to @sizes. */
static bool model_thread_size(char *item, struct thread_sizes *sizes)
{
	char *colon = strrchr(item, ':'), *name;
	const char *number = colon ? colon + 1 : item;
	size_t size;

	if (strlen(number) > LONGEST_THREAD_SIZE)
		return false;
	if (!colon && !*trimmed(item))
		return true;
	if (!parse_size(number, &size))
		return false;
	if (size > sizes->largest)
		sizes->largest = size;
	if (!colon) {
		bool is_first = !sizes->has_default;

		sizes->has_default = true;
		sizes->by_default = size;
		return is_first;
	}
	*colon = '\0';
	name = trimmed(item);
	if (!*name || sizes->count == THREAD_NAMES_MOST ||
	    thread_sizes_find(sizes, name))
		return false;
	memcpy(sizes->listed[sizes->count].name, name,
	       strnlen(name, THREAD_NAME_SIZE - 1));
	sizes->listed[sizes->count++].size = size;
	return true;
}

static void check_thread_sizes(const char *text)
{
	struct thread_sizes parsed, meant = { 0 };
	char *copy = strdup(text), *rest = copy;
	bool valid = true;

	assert(copy);
	while (rest && valid)
		valid = model_thread_size(strsep(&rest, ","), &meant);
	free(copy);
	valid = valid && (meant.has_default || meant.count);
	assert(parse_thread_sizes(text, &parsed) == valid);
	if (!valid)
		return;
	assert(parsed.count == meant.count && parsed.largest == meant.largest);
	assert(parsed.has_default == meant.has_default);
	assert(!meant.has_default || parsed.by_default == meant.by_default);
	for (size_t i = 0; i < meant.count; i++) {
		const struct thread_size *found =
			thread_sizes_find(&parsed, meant.listed[i].name);

		assert(found && found->size == meant.listed[i].size);
	}
}

/* The input is a value, and after a null byte the name of a program. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	size_t used = text && strlen(text) < size ? strlen(text) + 1 : size;
	char *name = strndup((const char *)data + used, size - used);

	assert(text && name);
	check_size(text);
	check_switch(text);
	check_thread_sizes(text);
	check_list(text, name);
	free(text);
	free(name);
	return 0;
}
