// SPDX-License-Identifier: MIT
/* Names the baseline for the allocator that really served it. */
#include "baseline.h"

#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "library.h"

/* Gives "jemalloc", or "glibc+jemalloc" if the command's programs differ. */
static char *joint_name(const struct list *providers)
{
	char *name = xasprintf("%s", library_name(providers->items[0]));

	for (size_t i = 1; i < providers->count; i++) {
		char *longer = xasprintf("%s+%s", name,
					 library_name(providers->items[i]));

		free(name);
		name = longer;
	}
	return name;
}

static void drop_plain_glibc(struct comparison *comparison)
{
	struct contender *all = comparison->contenders;
	int kept = CONTENDER_TLSF + 1;

	for (int i = kept; i < comparison->count; i++) {
		if (all[i].library || all[i].settings.count) {
			all[kept++] = all[i];
			continue;
		}
		free(all[i].name);
		free(all[i].allocator);
	}
	comparison->count = kept;
}

void baseline_identify(struct comparison *comparison)
{
	struct contender *all = comparison->contenders;
	struct contender *baseline = &all[CONTENDER_BASELINE];
	const struct list *providers = &baseline->testimony.providers;
	bool has_namesake = false;

	if (!providers->count)
		return;
	contender_rename(baseline, joint_name(providers));
	if (!strcmp(baseline->name, "glibc")) {
		drop_plain_glibc(comparison);
		return;
	}
	list_add(
		&comparison->notes,
		xasprintf(
			"The baseline is the command with no preload: it links %s.",
			baseline->name));
	for (int i = CONTENDER_TLSF; i < comparison->count; i++) {
		if (!all[i].library)
			all[i].library = xasprintf(LIBC_SO);
		has_namesake |= !strcasecmp(all[i].name, baseline->name);
	}
	if (has_namesake)
		contender_rename(baseline,
				 xasprintf("linked %s", baseline->name));
}
