// SPDX-License-Identifier: MIT
/* Reads the program headers of the file that the allocator is in. */
#include "image.h"

#include <link.h>

extern HIDDEN const ElfW(Ehdr) __ehdr_start;

void image_visit(void (*writable)(struct range range),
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
