/* SPDX-License-Identifier: MIT */
/* Figures and users' words, made fit to print. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stddef.h>
#include <stdint.h>

struct label {
	char text[32];
};

/* Three digits and a unit, as in "12.3 ms" or "456 MiB". */
struct label text_seconds(double seconds);
struct label text_bytes(double bytes);
struct label text_count(double count);

/* Bytes in the UTF-8 character at @text, or 0 if there is no valid one. */
size_t text_character_size(const char *text);

/* A copy from malloc(), with '?' for control characters and invalid bytes. */
char *text_printable(const char *text);

/* The words, printable and quoted as for a shell, from malloc(). */
char *text_command(char *const *words);

/* Prints @text as a JSON string, or null for NULL. */
void text_print_json(const char *text);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
