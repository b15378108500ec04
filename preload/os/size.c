// SPDX-License-Identifier: MIT
/* Written out because strtod() and ctype.h follow the program's locale. */
#include <stdint.h>
#include <string.h>

#include "core/compiler.h"
#include "size.h"

#define DIGITS "0123456789"

/* The power of two that @text stands for, or -1. */
static int parse_unit(const char *text)
{
	static const char prefixes[] = "kmgt";
	const char *prefix;

	if (is_blank(text) || is_word(text, "b"))
		return 0;
	prefix = strchr(prefixes, lower_case(*text++));
	if (!prefix || !(is_blank(text) || is_word(text, "b") ||
			 is_word(text, "i") || is_word(text, "ib")))
		return -1;
	return 10 * (int)(prefix - prefixes + 1);
}

bool parse_size(const char *text, size_t *size)
{
	const char *whole = skip_spaces(text);
	size_t whole_digits = strspn(whole, DIGITS);
	bool has_point = whole[whole_digits] == '.';
	const char *fraction = whole + whole_digits + has_point;
	size_t fraction_digits = strspn(fraction, DIGITS);
	int shift = parse_unit(skip_spaces(fraction + fraction_digits));
	uint64_t value = 0;
	uint64_t part = 0;

	/* "1.000" could be a thousand bytes, so bytes take no point. */
	if (shift < 0 || !(whole_digits + fraction_digits) ||
	    (has_point && !shift))
		return false;
	for (size_t i = 0; i < whole_digits; i++) {
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, whole[i] - '0', &value))
			return false;
	}
	while (fraction_digits--)
		part = (part + ((uint64_t)(fraction[fraction_digits] - '0')
				<< shift)) /
		       10;
	return !__builtin_mul_overflow(value, (uint64_t)1 << shift, &value) &&
	       !__builtin_add_overflow(value, part, size);
}

const struct thread_size *thread_sizes_find(const struct thread_sizes *sizes,
					    const char *name)
{
	for (size_t i = 0; sizes && i < sizes->count; i++) {
		if (!strncmp(sizes->listed[i].name, name, THREAD_NAME_SIZE - 1))
			return &sizes->listed[i];
	}
	return NULL;
}

/* The name lies between @start and @end, with any spaces around it. */
static bool thread_sizes_add(struct thread_sizes *sizes, const char *start,
			     const char *end, size_t size)
{
	struct thread_size entry = { .size = size };

	start = skip_spaces(start);
	while (end > start && skip_spaces(end - 1) != end - 1)
		end--;
	memcpy(entry.name, start,
	       min_size((size_t)(end - start), THREAD_NAME_SIZE - 1));
	if (end == start || sizes->count == THREAD_NAMES_MOST ||
	    thread_sizes_find(sizes, entry.name))
		return false;
	sizes->listed[sizes->count++] = entry;
	return true;
}

/* A name may have colons of its own, so the size follows the last. */
static bool parse_thread_size(const char *start, const char *end,
			      struct thread_sizes *sizes)
{
	const char *colon = memrchr(start, ':', (size_t)(end - start));
	const char *number = colon ? colon + 1 : start;
	char copy[64] = "";
	size_t size;

	if ((size_t)(end - number) >= sizeof(copy))
		return false;
	memcpy(copy, number, (size_t)(end - number));
	if (!colon && is_blank(copy))
		return true;
	if (!parse_size(copy, &size))
		return false;
	sizes->largest = max_size(sizes->largest, size);
	if (colon)
		return thread_sizes_add(sizes, start, colon, size);
	if (sizes->has_default)
		return false;
	sizes->has_default = true;
	sizes->by_default = size;
	return true;
}

bool parse_thread_sizes(const char *text, struct thread_sizes *sizes)
{
	const char *end;

	sizes->has_default = false;
	sizes->largest = sizes->count = 0;
	do {
		end = strchrnul(text, ',');
		if (!parse_thread_size(text, end, sizes))
			return false;
		text = end + 1;
	} while (*end);
	return sizes->has_default || sizes->count;
}

bool list_has_name(const char *list, const char *name)
{
	const char *end;

	name = basename(name);
	do {
		const char *slash;

		end = strchrnul(list, ',');
		slash = memrchr(list, '/', (size_t)(end - list));
		list = skip_spaces(slash ? slash + 1 : list);
		if (*name && !strncmp(list, name, strlen(name)) &&
		    skip_spaces(list + strlen(name)) == end)
			return true;
		list = end + 1;
	} while (*end);
	return false;
}
