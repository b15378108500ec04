// SPDX-License-Identifier: MIT
/*
 * Reads the tables of an ELF file. The file may be damaged, so every offset in
 * it passes through image_range() before it is used.
 */
#include "image.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "listing.h"

static _Noreturn void damaged(const struct image *image)
{
	errx(EXIT_TROUBLE, "%s: the ELF file is damaged or cut short",
	     image->path);
}

static const void *image_range(const struct image *image, uint64_t offset,
			       uint64_t size, size_t alignment)
{
	if (offset > image->size || size > image->size - offset ||
	    offset % alignment)
		damaged(image);
	return image->bytes + offset;
}

/* The section at @index as an array. It is empty unless it has that @type. */
static const void *section_table(const struct image *image, size_t index,
				 unsigned int type, size_t entry_size,
				 size_t *count)
{
	const Elf64_Shdr *section;

	*count = 0;
	if (index >= image->section_count)
		damaged(image);
	section = &image->sections[index];
	if (section->sh_type != type)
		return NULL;
	*count = section->sh_size / entry_size;
	return image_range(image, section->sh_offset, section->sh_size,
			   entry_size == 1 ? 1 : sizeof(uint64_t));
}

/* A string from the table that the section at @index is linked to. */
static const char *section_string(const struct image *image, size_t index,
				  uint64_t offset)
{
	size_t size;
	const char *strings = section_table(
		image, image->sections[index].sh_link, SHT_STRTAB, 1, &size);

	if (offset >= size || strings[size - 1])
		damaged(image);
	return strings + offset;
}

static void image_map(struct image *image)
{
	int file = open(image->path, O_RDONLY | O_NONBLOCK);
	struct stat status;

	if (file < 0 || fstat(file, &status))
		err(EXIT_TROUBLE, "%s", image->path);
	if (!S_ISREG(status.st_mode) || status.st_size < SELFMAG)
		errx(EXIT_TROUBLE, "%s: not an ELF file", image->path);
	image->size = status.st_size;
	image->bytes = mmap(NULL, image->size, PROT_READ, MAP_PRIVATE, file, 0);
	if (image->bytes == MAP_FAILED)
		err(EXIT_TROUBLE, "%s", image->path);
	close(file);
}

static void image_read_header(struct image *image)
{
	const Elf64_Ehdr *header;

	if (memcmp(image->bytes, ELFMAG, SELFMAG))
		errx(EXIT_TROUBLE, "%s: not an ELF file", image->path);
	header = image_range(image, 0, sizeof(*header), 1);
	image->machine = header->e_machine;
	if (header->e_ident[EI_CLASS] != ELFCLASS64 ||
	    (image->machine != EM_X86_64 && image->machine != EM_AARCH64))
		errx(EXIT_TROUBLE,
		     "%s: is for another machine than x86-64 or AArch64",
		     image->path);
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		errx(EXIT_TROUBLE, "%s: not a linked program or shared library",
		     image->path);
	image->section_count = header->e_shnum;
	image->sections = image_range(image, header->e_shoff,
				      header->e_shnum * sizeof(Elf64_Shdr),
				      sizeof(uint64_t));
}

/* Of two aliases the shorter comes first, so malloc before __libc_malloc. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->local != b->local)
		return a->local - b->local;
	return (int)strlen(a->name) - (int)strlen(b->name);
}

static void image_read_functions(struct image *image, size_t index)
{
	size_t count;
	const Elf64_Sym *symbols = section_table(image, index, SHT_SYMTAB,
						 sizeof(*symbols), &count);

	if (!count)
		return;
	image->functions = xcalloc(count, sizeof(*image->functions));
	for (const Elf64_Sym *at = symbols; at < symbols + count; at++) {
		if (ELF64_ST_TYPE(at->st_info) != STT_FUNC ||
		    at->st_shndx == SHN_UNDEF || !at->st_size)
			continue;
		image->functions[image->count++] = (struct symbol){
			.name = section_string(image, index, at->st_name),
			.start = at->st_value,
			.end = at->st_value + at->st_size,
			.local = ELF64_ST_BIND(at->st_info) == STB_LOCAL,
		};
	}
	qsort(image->functions, image->count, sizeof(*image->functions),
	      compare_symbols);
}

void image_open(struct image *image, const char *path)
{
	*image = (struct image){ .path = path };
	image_map(image);
	image_read_header(image);
	for (size_t i = 0; i < image->section_count && !image->functions; i++)
		image_read_functions(image, i);
}

const struct symbol *image_function_at(const struct image *image,
				       uint64_t address)
{
	const struct symbol *function;
	size_t low = 0, high = image->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (image->functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	function = &image->functions[low - 1];
	while (function > image->functions &&
	       function[-1].start == function->start)
		function--;
	return address < function->end ? function : NULL;
}

bool image_function_is(const struct image *image, const struct symbol *function,
		       const char *pattern)
{
	const struct symbol *end = image->functions + image->count;

	for (const struct symbol *alias = function;
	     alias < end && alias->start == function->start; alias++) {
		if (matches(alias->name, pattern))
			return true;
	}
	return false;
}

static const char *name_at(const struct image *image, uint64_t address)
{
	const struct symbol *function = image_function_at(image, address);

	return function && function->start == address ? function->name : NULL;
}

static const char *relocation_name(const struct image *image, size_t index,
				   const Elf64_Rela *relocation)
{
	size_t table = image->sections[index].sh_link, count;
	size_t number = ELF64_R_SYM(relocation->r_info);
	const Elf64_Sym *symbols;

	if (!number)
		return name_at(image, relocation->r_addend);
	symbols = section_table(image, table, SHT_DYNSYM, sizeof(*symbols),
				&count);
	if (number >= count)
		return NULL;
	return section_string(image, table, symbols[number].st_name);
}

/* A slot that has no relocation was filled in by the linker. */
static const char *stored_name(const struct image *image, uint64_t slot)
{
	for (size_t i = 0; i < image->section_count; i++) {
		const Elf64_Shdr *section = &image->sections[i];
		uint64_t offset = slot - section->sh_addr, address;

		if (section->sh_type != SHT_PROGBITS ||
		    !(section->sh_flags & SHF_ALLOC) ||
		    offset >= section->sh_size)
			continue;
		offset += section->sh_offset;
		memcpy(&address, image_range(image, offset, sizeof(address), 1),
		       sizeof(address));
		return name_at(image, address);
	}
	return NULL;
}

/* Any other word is a variable, which the program may point elsewhere. */
static bool is_in_got(const struct image *image, uint64_t slot)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)image->bytes;
	size_t size;
	const char *names =
		section_table(image, header->e_shstrndx, SHT_STRTAB, 1, &size);

	for (size_t i = 0; i < image->section_count; i++) {
		const Elf64_Shdr *section = &image->sections[i];

		if (slot - section->sh_addr < section->sh_size &&
		    section->sh_name < size && !names[size - 1] &&
		    matches(names + section->sh_name, ".got?(.plt)"))
			return true;
	}
	return false;
}

const char *image_slot_name(const struct image *image, uint64_t slot)
{
	if (!is_in_got(image, slot))
		return NULL;
	for (size_t i = 0, count; i < image->section_count; i++) {
		const Elf64_Rela *table = section_table(image, i, SHT_RELA,
							sizeof(*table), &count);

		for (size_t j = 0; j < count; j++) {
			if (table[j].r_offset == slot)
				return relocation_name(image, i, &table[j]);
		}
	}
	return stored_name(image, slot);
}

bool image_imports(const struct image *image, const char *name)
{
	for (size_t i = 0, count; i < image->section_count; i++) {
		const Elf64_Sym *table = section_table(image, i, SHT_DYNSYM,
						       sizeof(*table), &count);

		for (size_t j = 0; j < count; j++) {
			if (!strcmp(section_string(image, i, table[j].st_name),
				    name))
				return table[j].st_shndx == SHN_UNDEF;
		}
	}
	return false;
}

const char *image_needed(const struct image *image, const char *pattern)
{
	for (size_t i = 0, count; i < image->section_count; i++) {
		const Elf64_Dyn *table = section_table(image, i, SHT_DYNAMIC,
						       sizeof(*table), &count);

		for (size_t j = 0; j < count; j++) {
			const char *name;

			if (table[j].d_tag != DT_NEEDED)
				continue;
			name = section_string(image, i, table[j].d_un.d_val);
			if (matches(name, pattern))
				return name;
		}
	}
	return NULL;
}
