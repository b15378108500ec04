/* SPDX-License-Identifier: MIT */
/* What a linked ELF file for x86-64 or AArch64 says about its functions. */
#ifndef BOUND_IMAGE_H
#define BOUND_IMAGE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

struct symbol {
	const char *name;
	uint64_t start, end;
	bool local;
};

struct image {
	const char *path;
	unsigned int machine; /* EM_X86_64 or EM_AARCH64. */
	/* By address. Among aliases, the name that a reader knows comes first.
	 */
	struct symbol *functions;
	size_t count; /* 0 if the file is stripped. */

	/* The rest is private to image.c. */
	const char *bytes;
	size_t size;
	const Elf64_Shdr *sections;
	size_t section_count;
};

/* Ends the program, with the cause, if @path is no such file. */
void image_open(struct image *image, const char *path);

/* The first name of the function that holds @address, or NULL. */
const struct symbol *image_function_at(const struct image *image,
				       uint64_t address);

/* Whether any name of @function, which is its first, matches @pattern. */
bool image_function_is(const struct image *image, const struct symbol *function,
		       const char *pattern);

/* The function that the loader or the linker puts in a GOT slot, or NULL. */
const char *image_slot_name(const struct image *image, uint64_t slot);

/* Whether the file takes the symbol @name from a shared library. */
bool image_imports(const struct image *image, const char *name);

/* The name of a library that the file needs and @pattern matches, or NULL. */
const char *image_needed(const struct image *image, const char *pattern);

#endif
