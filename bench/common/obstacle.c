// SPDX-License-Identifier: MIT
/* Reads programs' files for what would keep a preloaded malloc out. */
#include "obstacle.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "alloc.h"

/* The kernel's limits on a "#!" line, and on scripts that run scripts. */
#define SCRIPT_LINE_MAX 256
#define SCRIPT_DEPTH_MAX 5

/* This program's own ELF header, placed by the linker. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

static bool read_at(int fd, void *buffer, size_t size, size_t offset)
{
	return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int fd, const ElfW(Ehdr) * elf, size_t index,
			 ElfW(Shdr) * section)
{
	return read_at(fd, section, sizeof(*section),
		       elf->e_shoff + index * sizeof(*section));
}

static bool read_header(int fd, ElfW(Ehdr) * elf)
{
	return read_at(fd, elf, sizeof(*elf), 0) &&
	       !memcmp(elf->e_ident, ELFMAG, SELFMAG);
}

static bool find_segment(int fd, const ElfW(Ehdr) * elf, ElfW(Word) type,
			 ElfW(Phdr) * segment)
{
	for (size_t i = 0; i < elf->e_phnum; i++)
		if (read_at(fd, segment, sizeof(*segment),
			    elf->e_phoff + i * sizeof(*segment)) &&
		    segment->p_type == type)
			return true;
	return false;
}

static bool has_interpreter(int fd, const ElfW(Ehdr) * elf)
{
	ElfW(Phdr) segment;

	return find_segment(fd, elf, PT_INTERP, &segment);
}

/* Like a static PIE it has no interpreter, but it is a library with a name. */
static bool is_loader(int fd, const ElfW(Ehdr) * elf)
{
	ElfW(Phdr) dynamic;
	ElfW(Dyn) entry;

	if (has_interpreter(fd, elf) ||
	    !find_segment(fd, elf, PT_DYNAMIC, &dynamic))
		return false;
	for (size_t at = 0; at < dynamic.p_filesz; at += sizeof(entry)) {
		if (!read_at(fd, &entry, sizeof(entry), dynamic.p_offset + at))
			break;
		if (entry.d_tag == DT_SONAME)
			return true;
	}
	return false;
}

bool is_dynamic_loader(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ElfW(Ehdr) elf;
	bool found;

	if (fd < 0)
		return false;
	found = read_header(fd, &elf) && is_loader(fd, &elf);
	close(fd);
	return found;
}

static bool table_defines_malloc(int fd, const ElfW(Shdr) * symbols,
				 const ElfW(Shdr) * names)
{
	char name[sizeof("malloc")];
	ElfW(Sym) symbol;

	for (size_t at = 0; at < symbols->sh_size; at += sizeof(symbol)) {
		if (!read_at(fd, &symbol, sizeof(symbol),
			     symbols->sh_offset + at))
			break;
		if (symbol.st_shndx != SHN_UNDEF &&
		    read_at(fd, name, sizeof(name),
			    names->sh_offset + symbol.st_name) &&
		    !memcmp(name, "malloc", sizeof(name)))
			return true;
	}
	return false;
}

static bool defines_malloc(int fd, const ElfW(Ehdr) * elf)
{
	ElfW(Shdr) section, names;

	for (size_t i = 0; i < elf->e_shnum; i++)
		if (read_section(fd, elf, i, &section) &&
		    (section.sh_type == SHT_DYNSYM ||
		     section.sh_type == SHT_SYMTAB) &&
		    read_section(fd, elf, section.sh_link, &names) &&
		    table_defines_malloc(fd, &section, &names))
			return true;
	return false;
}

static const char *linkage_obstacle(int fd)
{
	ElfW(Ehdr) elf;

	if (!read_header(fd, &elf))
		return NULL;
	if (elf.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
	    elf.e_machine != own_header.e_machine)
		return "is built for another architecture";
	if (is_loader(fd, &elf))
		return NULL;
	if (!has_interpreter(fd, &elf))
		return "is statically linked";
	return defines_malloc(fd, &elf) ? "has its own malloc" : NULL;
}

static const char *privilege_obstacle(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return NULL;
	if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
		return "is setuid, so the loader ignores LD_PRELOAD";
	if ((status.st_mode & S_ISGID) && status.st_gid != getgid())
		return "is setgid, so the loader ignores LD_PRELOAD";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities (setcap), so the loader ignores LD_PRELOAD";
	return NULL;
}

/* Replaces @file with its interpreter, if it is a script. */
static bool follow_script(char **file)
{
	char line[SCRIPT_LINE_MAX] = "";
	FILE *script = fopen(*file, "re");
	const char *start;
	bool is_script;

	if (!script)
		return false;
	is_script = fgets(line, sizeof(line), script) && !memcmp(line, "#!", 2);
	fclose(script);
	if (!is_script)
		return false;
	start = line + 2 + strspn(line + 2, " \t");
	free(*file);
	*file = xasprintf("%.*s", (int)strcspn(start, " \t\n"), start);
	return true;
}

static const char *binary_obstacle(const char *path)
{
	const char *obstacle = privilege_obstacle(path);
	int fd;

	if (obstacle)
		return obstacle;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	obstacle = linkage_obstacle(fd);
	close(fd);
	return obstacle;
}

char *preload_obstacle(const char *path)
{
	char *file = xasprintf("%s", path);
	const char *obstacle;
	char *words = NULL;
	int depth = 0;

	while (depth < SCRIPT_DEPTH_MAX && follow_script(&file))
		depth++;
	obstacle = binary_obstacle(file);
	if (obstacle && depth)
		words = xasprintf("is run by %s, which %s", file, obstacle);
	else if (obstacle)
		words = xasprintf("%s", obstacle);
	free(file);
	return words;
}
