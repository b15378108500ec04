// SPDX-License-Identifier: MIT
/*
 * Runs objdump on one part of a file at a time. To disassemble all of a large
 * program would take minutes, and so would a run for each function, since every
 * run sorts the symbols. The allocator lies in a few parts.
 */
#include "objdump.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/list.h"

#define PART_SIZE (32 << 10)

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_NONE
#endif

/* The functions whose first address, divided by PART_SIZE, gives one number. */
struct part {
	uint64_t number;
	struct listing listing;
	struct part *next;
};

static const char *objdump_name(const struct image *image)
{
	const char *name = getenv("OBJDUMP");

	if (name && *name)
		return name;
	if (image->machine == OWN_MACHINE)
		return "objdump";
	return image->machine == EM_X86_64 ? "x86_64-linux-gnu-objdump" :
					     "aarch64-linux-gnu-objdump";
}

static struct list objdump_command(const struct disassembly *disassembly,
				   uint64_t start, uint64_t end)
{
	const char *path = disassembly->image->path;
	struct list words = { 0 };

	list_add(&words, xasprintf("%s", objdump_name(disassembly->image)));
	list_add(&words,
		 xasprintf("-dz%s", disassembly->with_sources ? "l" : ""));
	list_add(&words, xasprintf("--no-show-raw-insn"));
	list_add(&words, xasprintf("--start-address=%#" PRIx64, start));
	list_add(&words, xasprintf("--stop-address=%#" PRIx64, end));

	/* A name that starts with - or @ would be taken for options. */
	list_add(&words, xasprintf("%s%s", *path == '/' ? "" : "./", path));
	return words;
}

/* Returns the command's output. */
static FILE *objdump_start(char *const *words, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int ends[2], error;
	FILE *output;

	/* The reader knows objdump's headings only in English. */
	if (setenv("LC_ALL", "C", 1) || pipe2(ends, O_CLOEXEC) ||
	    posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO))
		err(EXIT_TROUBLE, "cannot run %s", words[0]);
	error = posix_spawnp(child, words[0], &actions, NULL, words, environ);
	if (error)
		errx(EXIT_TROUBLE,
		     "cannot run %s: %s; install GNU binutils for the file's machine, or set OBJDUMP",
		     words[0], strerror(error));
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	output = fdopen(ends[0], "r");
	if (!output)
		err(EXIT_TROUBLE, "cannot read from %s", words[0]);
	return output;
}

static struct listing objdump_run(const struct disassembly *disassembly,
				  uint64_t start, uint64_t end)
{
	struct list words = objdump_command(disassembly, start, end);
	const char *path = disassembly->image->path;
	pid_t child;
	FILE *output = objdump_start(words.items, &child);
	struct listing listing = listing_read(output);
	int status;

	fclose(output);
	if (waitpid(child, &status, 0) < 0 || status)
		errx(EXIT_TROUBLE, "%s: %s could not disassemble it", path,
		     words.items[0]);
	if (!listing.count)
		errx(EXIT_TROUBLE,
		     "%s: %s printed no code; it must be GNU objdump, and the file more than debugging data",
		     path, words.items[0]);
	list_clear(&words);
	return listing;
}

/*
 * The symbol table knows better than objdump's labels where a function ends.
 * Those would join it to its padding, and to any code that has no name.
 */
static void name_functions(struct listing *listing, const struct image *image)
{
	for (size_t i = 0; i < listing->count; i++) {
		struct instruction *at = &listing->instructions[i];
		const struct symbol *function =
			image_function_at(image, at->address);

		at->function = function ? function->name : "";
	}
	listing_mark_ends(listing);
}

static struct part *part_read(struct disassembly *disassembly, uint64_t number)
{
	const struct image *image = disassembly->image;
	struct part *part = xcalloc(1, sizeof(*part));
	uint64_t start = UINT64_MAX, end = 0;

	for (size_t i = 0; i < image->count; i++) {
		const struct symbol *function = &image->functions[i];

		if (function->start / PART_SIZE != number)
			continue;
		if (function->start < start)
			start = function->start;
		if (function->end > end)
			end = function->end;
	}
	part->number = number;
	part->listing = objdump_run(disassembly, start, end);
	name_functions(&part->listing, image);
	part->next = disassembly->parts;
	disassembly->parts = part;
	return part;
}

const struct instruction *disassembly_find(struct disassembly *disassembly,
					   uint64_t address)
{
	const struct symbol *function =
		image_function_at(disassembly->image, address);
	struct part *part = disassembly->parts;

	if (!function)
		return NULL;
	while (part && part->number != function->start / PART_SIZE)
		part = part->next;
	if (!part)
		part = part_read(disassembly, function->start / PART_SIZE);
	return listing_find(&part->listing, address);
}
