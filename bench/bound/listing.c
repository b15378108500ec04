// SPDX-License-Identifier: MIT
/* Parses objdump's lines, and hands each instruction to its decoder. */
#include "listing.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"

/* What the lines so far say about the instructions that follow. */
struct reader {
	struct listing listing;
	size_t capacity;
	void (*decode)(struct instruction *instruction, const char *mnemonic,
		       const char *operands);
	const char *function;
	const char *source;
};

static char *copy_until(const char *text, const char *stops)
{
	return xasprintf("%.*s", (int)strcspn(text, stops), text);
}

static struct instruction *add_instruction(struct reader *reader)
{
	struct listing *listing = &reader->listing;

	if (listing->count == reader->capacity) {
		reader->capacity = 2 * reader->capacity + 1024;
		listing->instructions =
			xreallocarray(listing->instructions, reader->capacity,
				      sizeof(*listing->instructions));
	}
	return &listing->instructions[listing->count++];
}

static void read_instruction(struct reader *reader, const char *line)
{
	struct instruction *instruction = add_instruction(reader);
	char mnemonic[32];
	int length;

	*instruction = (struct instruction){
		.address = strtoull(line, NULL, 16),
		.function = reader->function,
		.source = reader->source,
		.text = copy_until(strchr(line, '\t') + 1, ""),
	};
	if (!reader->decode)
		errx(EXIT_TROUBLE,
		     "the listing is not of x86-64, AArch64 or Thumb code");
	if (sscanf(instruction->text, "%31s %n", mnemonic, &length) != 1)
		errx(EXIT_TROUBLE, "no instruction in \"%s\"", line);
	reader->decode(instruction, mnemonic, instruction->text + length);
}

static void read_line(struct reader *reader, const char *line)
{
	size_t digits = strspn(line, " 0123456789abcdef");

	if (digits && !strncmp(line + digits, ":\t", 2)) {
		read_instruction(reader, line);
	} else if (matches(line, "* file format elf64-x86-64")) {
		reader->decode = decode_x86;
	} else if (matches(line, "* file format elf64-littleaarch64")) {
		reader->decode = decode_aarch64;
	} else if (matches(line, "* file format elf32-littlearm")) {
		reader->decode = decode_thumb;
	} else if (matches(line, "+([0-9a-f]) <*>:")) {
		reader->function = copy_until(strchr(line, '<') + 1, ">");
		reader->source = "";
	} else if (matches(line, "*:[0-9]*")) {
		reader->source = copy_until(basename(line), " ");
	}
}

/* Two functions may have the same name, so the pointers are compared. */
void listing_mark_ends(struct listing *listing)
{
	for (size_t i = 0; i < listing->count; i++) {
		struct instruction *at = &listing->instructions[i];

		at->first = !i || at[-1].function != at->function;
		at->last = i + 1 == listing->count ||
			   at[1].function != at->function;
	}
}

struct listing listing_read(FILE *input)
{
	struct reader reader = { .function = "", .source = "" };
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, input) > 0) {
		line[strcspn(line, "\n")] = '\0';
		read_line(&reader, line);
	}
	free(line);
	listing_mark_ends(&reader.listing);
	return reader.listing;
}

static int compare_address(const void *key, const void *element)
{
	const struct instruction *instruction = element;
	const uint64_t *address = key;

	return (*address > instruction->address) -
	       (*address < instruction->address);
}

const struct instruction *listing_find(const struct listing *listing,
				       uint64_t address)
{
	return bsearch(&address, listing->instructions, listing->count,
		       sizeof(*listing->instructions), compare_address);
}
