// SPDX-License-Identifier: MIT
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "listing.h"

/* What the lines so far say about the instructions that follow. */
struct reader {
	struct listing listing;
	void (*decode)(struct instruction *instruction, const char *mnemonic,
		       const char *operands);
	const char *function;
	const char *source;
	const char *innermost;
	struct frames callers; /* Of the next instruction only, inner first. */
};

bool matches(const char *text, const char *pattern)
{
	return !fnmatch(pattern, text, FNM_EXTMATCH);
}

void *allocated(void *memory)
{
	if (!memory)
		err(2, NULL);
	return memory;
}

static char *copy_until(const char *text, const char *stops)
{
	return allocated(strndup(text, strcspn(text, stops)));
}

void frames_push(struct frames *frames, const char *name)
{
	if (frames->count == FRAMES_MOST)
		errx(1, "recursion, or calls nested too deep, in %s", name);
	frames->names[frames->count++] = name;
}

static const struct frames *take_frames(struct reader *reader)
{
	struct frames *frames = allocated(calloc(1, sizeof(*frames)));
	struct frames *callers = &reader->callers;

	while (callers->count)
		frames_push(frames, callers->names[--callers->count]);
	frames_push(frames, reader->innermost);
	return frames;
}

static void read_instruction(struct reader *reader, const char *line)
{
	struct listing *listing = &reader->listing;
	struct instruction instruction = {
		.address = strtoul(line, NULL, 16),
		.function = reader->function,
		.source = reader->source,
		.text = copy_until(strchr(line, '\t') + 1, ""),
		.frames = take_frames(reader),
	};
	char mnemonic[32];
	int length;

	if (!reader->decode)
		errx(2, "the listing is of neither x86-64 nor Thumb code");
	if (sscanf(instruction.text, "%31s %n", mnemonic, &length) != 1)
		errx(2, "no instruction in \"%s\"", line);
	reader->decode(&instruction, mnemonic, instruction.text + length);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): kept until exit. */
	listing->instructions = allocated(reallocarray(listing->instructions,
						       listing->count + 1,
						       sizeof(instruction)));
	listing->instructions[listing->count++] = instruction;
}

static void read_line(struct reader *reader, const char *line)
{
	size_t digits = strspn(line, " 0123456789abcdef");

	if (digits && !strncmp(line + digits, ":\t", 2)) {
		read_instruction(reader, line);
	} else if (matches(line, "inlined by *") && strrchr(line, '(')) {
		frames_push(&reader->callers,
			    copy_until(strrchr(line, '(') + 1, ".)"));
	} else if (matches(line, "+([0-9a-f]) <*>:")) {
		reader->function = copy_until(strchr(line, '<') + 1, ">");
		reader->innermost = copy_until(reader->function, ".");
		reader->source = "";
	} else if (matches(line, "*[(]):")) {
		reader->innermost = copy_until(line, ".(");
	} else if (matches(line, "*:[0-9]*")) {
		reader->source = copy_until(basename(line), " ");
	} else if (matches(line, "* file format elf64-x86-64")) {
		reader->decode = decode_x86;
	} else if (matches(line, "* file format elf32-littlearm")) {
		reader->decode = decode_thumb;
	}
}

struct listing listing_read(FILE *input)
{
	static struct reader reader = { .function = "",
					.source = "",
					.innermost = "" };
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, input) > 0) {
		line[strcspn(line, "\n")] = '\0';
		read_line(&reader, line);
	}
	free(line);
	return reader.listing;
}

static int compare_address(const void *key, const void *element)
{
	const struct instruction *instruction = element;
	const unsigned long *address = key;

	return (*address > instruction->address) -
	       (*address < instruction->address);
}

const struct instruction *listing_find(const struct listing *listing,
				       unsigned long address)
{
	return bsearch(&address, listing->instructions, listing->count,
		       sizeof(*listing->instructions), compare_address);
}
