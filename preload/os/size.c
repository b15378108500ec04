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
