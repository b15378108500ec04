// SPDX-License-Identifier: MIT
/*
 * All that the tool assumes about the allocator: the names of the functions at
 * which a path is cut. tlsf-bound(7) says why each is outside the bound.
 */
#include "allocator.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "linkage.h"
#include "objdump.h"

/* A compiler adds suffixes such as .cold and .part.0 to a function's name. */
#define ABORTING "@(tlsf_report_misuse|__stack_chk_fail?(_local))?(.*)"
#define SHARED_HEAP "shared_heap_*"
#define LEFT_OUT "@(" SHARED_HEAP "|outgrown_*|" ABORTING ")"
#define SKIPPED "bulk_*"

/* A file has the allocator if it defines this. */
#define LANDMARK "tlsf_thread_reserve"

static struct image image;
static struct disassembly disassembly = { .image = &image };
static const struct symbol *landmark;

static uint64_t distance(const struct symbol *a, const struct symbol *b)
{
	return a->start > b->start ? a->start - b->start : b->start - a->start;
}

/*
 * A program may have static functions of the same name, so the global one wins.
 * If the linker has made the allocator's names local too, ours is the one that
 * lies nearest to the rest of the allocator.
 */
static const struct symbol *function_named(const char *name)
{
	const struct symbol *nearest = NULL;

	for (size_t i = 0; i < image.count; i++) {
		const struct symbol *function = &image.functions[i];

		if (strcmp(function->name, name))
			continue;
		if (!function->local)
			return function;
		if (!nearest ||
		    (landmark && distance(function, landmark) <
					 distance(nearest, landmark)))
			nearest = function;
	}
	return nearest;
}

static bool has_function_like(const char *pattern)
{
	for (size_t i = 0; i < image.count; i++) {
		if (matches(image.functions[i].name, pattern))
			return true;
	}
	return false;
}

static _Noreturn void explain_absence(void)
{
	const char *library =
		image_needed(&image, "?(*/)libtlsf-@(malloc|preload).so*");

	if (library)
		errx(EXIT_TROUBLE,
		     "%s: takes the allocator from %s; run tlsf-bound on that library",
		     image.path, library);
	if (!image.count && !image_imports(&image, "malloc") &&
	    !image_imports(&image, "free"))
		errx(EXIT_TROUBLE,
		     "%s: is stripped; run tlsf-bound on it before it is",
		     image.path);
	errx(EXIT_TROUBLE,
	     "%s: does not contain this allocator, since it does not define " LANDMARK,
	     image.path);
}

void allocator_open(const char *file, bool with_sources)
{
	image_open(&image, file);
	disassembly.with_sources = with_sources;
	landmark = function_named(LANDMARK);
	if (!landmark)
		explain_absence();
	if (!function_named("malloc"))
		errx(EXIT_TROUBLE, "%s: defines " LANDMARK " but not malloc",
		     file);
	if (!has_function_like(SHARED_HEAP))
		errx(EXIT_TROUBLE,
		     "%s: is stripped of its local symbols; run tlsf-bound on it before it is",
		     file);
}

/* Another object may supply such a function, so its code here proves nothing.
 */
static struct destination follow_linkage(const char *name)
{
	static char *reason;

	if (matches(name, ABORTING))
		return (struct destination){ .kind = DESTINATION_LEFT_OUT };
	free(reason);
	reason = xasprintf("indirect jump to %s", name);
	return destination_refused(reason);
}

static struct destination follow_address(uint64_t address)
{
	const struct symbol *function = image_function_at(&image, address);
	const struct instruction *at;

	if (!function)
		return destination_refused("jump to code that has no name");
	if (image_function_is(&image, function, LEFT_OUT))
		return (struct destination){ .kind = DESTINATION_LEFT_OUT };
	if (image_function_is(&image, function, SKIPPED))
		return (struct destination){ .kind = DESTINATION_SKIPPED };
	at = disassembly_find(&disassembly, address);
	if (!at)
		return destination_refused("jump into an instruction");
	return (struct destination){ DESTINATION_ENTERED, .at = at };
}

static struct destination follow(const struct instruction *from)
{
	char *name = linkage_target(&image, from);
	struct destination destination;

	if (name)
		destination = follow_linkage(name);
	else if (from->indirect)
		destination = destination_refused("indirect jump");
	else
		destination = follow_address(from->target);
	free(name);
	return destination;
}

bool allocator_path(const char *call, struct path *path)
{
	const struct symbol *function = function_named(call);
	const struct instruction *entry;

	if (!function)
		return false;
	entry = disassembly_find(&disassembly, function->start);
	if (!entry)
		errx(EXIT_TROUBLE, "%s: objdump printed no code for %s",
		     image.path, call);
	*path = path_find(entry, follow);
	return true;
}
