// SPDX-License-Identifier: MIT
/*
 * Names the function behind a call through the PLT or the GOT. objdump labels
 * the first kind. The second, which -fno-plt makes, is known by its form:
 *
 *   x86-64   call *0x2f82(%rip)  # SLOT
 *   AArch64  adrp x1, PAGE;  ldr x1, [x1, #OFFSET];  blr x1
 */
#include "linkage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"

#define NO_SLOT 0

static uint64_t x86_slot(const struct instruction *from)
{
	if (!matches(from->text, "*\\**(%rip)*# *"))
		return NO_SLOT;
	return strtoull(strchr(from->text, '#') + 1, NULL, 16);
}

static bool is_jumped_to(const struct instruction *target)
{
	const struct instruction *at = target;

	while (!at->first)
		at--;
	for (;; at++) {
		if (at->flow == FLOW_JUMP && !at->indirect &&
		    at->target == target->address)
			return true;
		if (at->last)
			return false;
	}
}

/*
 * Finds the last instruction before @at that may have set the register with
 * this
 * @number. Returns NULL if there is more than one way from there to @at.
 */
static const struct instruction *aarch64_setter(const struct instruction *at,
						const char *number)
{
	char mention[32];

	snprintf(mention, sizeof(mention), "*[xw]%s?([!0-9]*)", number);
	while (!at->first && !is_jumped_to(at) && at[-1].flow == FLOW_NEXT) {
		if (matches((--at)->text, mention))
			return at;
	}
	return NULL;
}

static uint64_t aarch64_slot(const struct instruction *from)
{
	char called[3], loaded[3], base[3], offset[8] = "0", page[17];
	const struct instruction *at;

	if (sscanf(from->text, "%*s x%2[0-9]", called) != 1)
		return NO_SLOT;
	at = aarch64_setter(from, called);
	if (!at || !matches(at->text, "*]") ||
	    sscanf(at->text, "ldr x%2[0-9], [x%2[0-9], #%7[0-9]", loaded, base,
		   offset) < 2 ||
	    strcmp(loaded, called) || matches(at->text, "*\\[*, [xw]*"))
		return NO_SLOT;
	at = aarch64_setter(at, base);
	if (!at ||
	    sscanf(at->text, "adrp x%2[0-9], %16[0-9a-f]", loaded, page) != 2 ||
	    strcmp(loaded, base))
		return NO_SLOT;
	return strtoull(page, NULL, 16) + strtoull(offset, NULL, 10);
}

char *linkage_target(const struct image *image, const struct instruction *from)
{
	const char *name;
	uint64_t slot;

	if (!from->indirect) {
		if (!matches(from->text, "*<*@plt>*"))
			return NULL;
		name = strchr(from->text, '<') + 1;
		return xasprintf("%.*s", (int)strcspn(name, "@"), name);
	}
	slot = image->machine == EM_X86_64 ? x86_slot(from) :
					     aarch64_slot(from);
	name = slot == NO_SLOT ? NULL : image_slot_name(image, slot);
	return name ? xasprintf("%s", name) : NULL;
}
