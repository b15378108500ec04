// SPDX-License-Identifier: MIT
/*
 * Finds the allocator's code and data. A shared library is all ours, and its
 * program headers describe it. In a static link they would describe the whole
 * program, whose data may be huge or protected, so ../static.ld marks our part.
 */
#include "image.h"

#include <link.h>

extern HIDDEN const ElfW(Ehdr) __ehdr_start;

/* Null in a shared library. */
#define MARK extern HIDDEN __attribute__((weak)) const char

MARK image_text[], image_text_end[];
MARK image_rodata[], image_rodata_end[];
MARK image_relro[], image_relro_end[];
MARK image_data[], image_data_end[];
MARK image_bss[], image_bss_end[];

static void visit_between(const char *start, const char *end,
			  void (*visit)(struct range range))
{
	struct range range = { (uintptr_t)start, (uintptr_t)end };

	if (visit && range_size(range))
		visit(range);
}

static void visit_segments(void (*writable)(struct range range),
			   void (*constant)(struct range range))
{
	uintptr_t base = (uintptr_t)&__ehdr_start;
	const ElfW(Phdr) *segments =
		(const void *)(base + __ehdr_start.e_phoff);
	uintptr_t relro_end = 0;

	for (size_t i = 0; i < __ehdr_start.e_phnum; i++) {
		if (segments[i].p_type == PT_GNU_RELRO)
			relro_end = base + segments[i].p_vaddr +
				    segments[i].p_memsz;
	}
	for (size_t i = 0; i < __ehdr_start.e_phnum; i++) {
		uintptr_t start = base + segments[i].p_vaddr;
		uintptr_t end = start + segments[i].p_memsz;
		uintptr_t split = segments[i].p_flags & PF_W ?
					  clamp_size(relro_end, start, end) :
					  end;

		if (segments[i].p_type != PT_LOAD)
			continue;
		if (constant && start < split)
			constant((struct range){ start, split });
		if (split < end)
			writable((struct range){ split, end });
	}
}

bool image_is_static(void)
{
	const char *volatile text = image_text;

	return text;
}

void image_visit(void (*writable)(struct range range),
		 void (*constant)(struct range range))
{
	if (!image_is_static()) {
		visit_segments(writable, constant);
		return;
	}
	visit_between(image_text, image_text_end, constant);
	visit_between(image_rodata, image_rodata_end, constant);
	visit_between(image_relro, image_relro_end, constant);
	visit_between(image_data, image_data_end, writable);
	visit_between(image_bss, image_bss_end, writable);
}
