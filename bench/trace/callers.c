// SPDX-License-Identifier: MIT
/* Asks addr2line, once for each file, where the callers are in the source. */
#include "callers.h"

#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/search.h"
#include "../common/text.h"
#include "filter.h"
#include "modified.h"

struct caller caller_of(const struct pools *pools, struct origin origin)
{
	struct caller caller = { .address = origin.caller };

	/* The latest, since another file may have had the address before. */
	for (size_t i = origin.modules; i-- && !caller.module;)
		if (origin.caller >= pools->modules[i].start &&
		    origin.caller < pools->modules[i].end &&
		    (!pools->modules[i].guest ||
		     pools->modules[i].guest == origin.guest))
			caller.module = &pools->modules[i];
	if (caller.module && !*caller.module->path)
		caller.module = NULL;
	return caller;
}

static uint64_t file_offset(const struct caller *caller)
{
	return caller->address - caller->module->start + caller->module->offset;
}

/* The address that the linker gave to what lies at @offset of an ELF file. */
static uint64_t linked_address(int fd, uint64_t offset)
{
	ElfW(Ehdr) elf = { 0 };
	ElfW(Phdr) segment;

	if (pread(fd, &elf, sizeof(elf), 0) != sizeof(elf))
		return 0;
	for (size_t i = 0; i < elf.e_phnum; i++)
		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(elf.e_phoff + i * sizeof(segment))) ==
			    sizeof(segment) &&
		    segment.p_type == PT_LOAD &&
		    offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return 0;
}

/* A file that was built again would give wrong lines. Returns -1 for that. */
static int open_unchanged(struct report *report, const struct module *module)
{
	struct stat status;

	if (!stat(module->path, &status) && S_ISREG(status.st_mode) &&
	    modified_time(&status) == module->modified)
		return open(module->path, O_RDONLY | O_CLOEXEC);
	warning_once(
		&report->warnings,
		xasprintf(
			"no source lines from %s: it is gone, or has changed since the recording",
			module->path));
	return -1;
}

static bool share_a_file(const struct caller *a, const struct caller *b)
{
	if (!a->module || !b->module)
		return a->module == b->module;
	return !strcmp(a->module->path, b->module->path) &&
	       a->module->modified == b->module->modified;
}

/* The inline functions of our headers, above which the real caller is. */
static bool is_wrapper(const char *function)
{
	static const char *const patterns[] = {
		"heap_malloc", "heap_calloc",	      "heap_realloc",
		"uMalloc",     "tlsf_conte_*",	      "tlsf_memalign",
		"tlsf::*",     "operator new*, int)",
	};

	for (size_t i = 0; i < sizeof(patterns) / sizeof(*patterns); i++)
		if (!fnmatch(patterns[i], function, 0))
			return true;
	return false;
}

static void add_to_frames(struct list *frames, const char *line)
{
	if (frames->count == 2 && is_wrapper(frames->items[0]))
		list_clear(frames);
	list_add(frames, text_printable(line));
}

/* Each answer starts with its address, and then has two lines to a frame. */
static void read_frames(FILE *output, struct caller **asked, size_t count)
{
	size_t capacity = 0, answers = 0;
	char *line = NULL;

	while (getline(&line, &capacity, output) > 0) {
		char *noise = strstr(line, " (discriminator");

		*(noise ? noise : strchrnul(line, '\n')) = '\0';
		if (!strncmp(line, "0x", 2))
			answers++;
		else if (answers && answers <= count)
			add_to_frames(&asked[answers - 1]->frames, line);
	}
	free(line);
	fclose(output);
}

/* Looks up those of @callers that lie in the same file as the first. */
static void look_up_file(struct report *report, char *program,
			 struct caller **callers, size_t count)
{
	static char options[] = "-aCfie";
	const struct module *module = callers[0]->module;
	char *path = module ? module->path : (char *)report->analysis->image;
	char *argv[] = { program, options, path, NULL };
	int fd = module ? open_unchanged(report, module) : -1;
	struct caller **asked = xcalloc(count, sizeof(struct caller *));
	FILE *input = filter_file();
	size_t questions = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t address = callers[i]->address;

		if (!share_a_file(callers[0], callers[i]))
			continue;
		callers[i]->is_looked_up = true;
		if (module)
			address = linked_address(fd, file_offset(callers[i]));
		/* Back into the call itself, past Thumb's mark in bit 0. */
		fprintf(input, "%#" PRIx64 "\n", (address & ~UINT64_C(1)) - 1);
		asked[questions++] = callers[i];
	}
	if (module ? fd >= 0 : path != NULL)
		read_frames(
			filter_run(argv, input, "ADDR2LINE may name another"),
			asked, questions);
	else
		fclose(input);
	if (fd >= 0)
		close(fd);
	free(asked);
}

void callers_check_image(const struct report *report)
{
	static const char recorder[] = "tlsf_built_with_trace";
	const char *path = report->analysis->image;
	unsigned int bits = report->trace.target.bits;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	char *image;

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (image == MAP_FAILED || memcmp(image, ELFMAG, SELFMAG) != 0)
		errx(EXIT_FAILURE, "%s is not an ELF file", path);
	if (image[EI_CLASS] != (bits == 64 ? ELFCLASS64 : ELFCLASS32))
		errx(EXIT_FAILURE,
		     "%s did not make the capture, which has %u-bit words",
		     path, bits);
	if (!memmem(image, size, recorder, strlen(recorder)))
		errx(EXIT_FAILURE,
		     "%s was built without the recorder, or is stripped", path);
	munmap(image, size);
}

void callers_look_up(struct report *report, struct caller **callers,
		     size_t count)
{
	const char *name = getenv("ADDR2LINE") ?: "addr2line";
	char program[PATH_MAX];

	if (!count || report->trace.version == 1)
		return;
	if (trace_is_capture(&report->trace) && !report->analysis->image)
		warning_once(
			&report->warnings,
			xasprintf(
				"for source lines, name the firmware's image with --elf"));
	else if (search_program(name, program))
		warning_once(
			&report->warnings,
			xasprintf(
				"no source lines: cannot find %s (on Debian: apt install binutils)",
				name));
	else
		for (size_t i = 0; i < count; i++)
			if (!callers[i]->is_looked_up)
				look_up_file(report, program, callers + i,
					     count - i);
}

/* NULL where addr2line has only question marks. */
static const char *known(const struct caller *caller, size_t index)
{
	const char *text = index < caller->frames.count ?
				   caller->frames.items[index] :
				   "?";

	return *text == '?' || text[strlen(text) - !!*text] == '?' ? NULL :
								     text;
}

static void print_address(const struct caller *caller)
{
	char *file = caller->module ?
			     text_printable(basename(caller->module->path)) :
			     NULL;

	if (file)
		printf("%s+%#" PRIx64, file, file_offset(caller));
	else if (caller->address)
		printf("%#" PRIx64, caller->address);
	else
		fputs("a caller that was not recorded", stdout);
	free(file);
}

void caller_print_text(const struct caller *caller, int indent)
{
	/* Without lines, addr2line gives the last symbol before the address. */
	if (known(caller, 0))
		printf("%s%s at ", known(caller, 1) ? "" : "near ",
		       known(caller, 0));
	if (known(caller, 1))
		fputs(known(caller, 1), stdout);
	else
		print_address(caller);
	for (size_t i = 2; known(caller, i) && known(caller, i + 1); i += 2)
		printf("\n%*sinlined in %s at %s", indent, "", known(caller, i),
		       known(caller, i + 1));
}

void caller_print_json(const struct caller *caller)
{
	json_address("caller", caller->address);
	json_text("module", caller->module ? caller->module->path : NULL);
	json_open("frames", '[');
	for (size_t i = 0; known(caller, i) || known(caller, i + 1); i += 2) {
		json_open(NULL, '{');
		json_text("function", known(caller, i));
		json_text("source", known(caller, i + 1));
		json_close('}');
	}
	json_close(']');
}
