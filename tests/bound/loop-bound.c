// SPDX-License-Identifier: MIT
/*
 * Usage: loop-bound [-v] [-t CALLS] RULES FUNCTION <LISTING
 *
 * As longest-path, for x86-64 code that has loops. It fails on any loop,
 * indirect call or recursion that the RULES (rules.h) do not explain. LISTING
 * is from `objdump -dl --inlines --no-show-raw-insn`.
 *
 *   -t  Checks real calls against the rules, and prints the longest as well.
 *   -v  Prints the bound of every function on the way, and of its loops.
 */
#include <err.h>
#include <unistd.h>

#include "routine.h"

static void routine_print(const struct routine *routine)
{
	printf("%12lld  ", routine->steps);
	for (size_t i = 0; i < routine->callers.count; i++)
		printf("%s/", routine->callers.names[i]);
	printf("%s\n", routine->entry->function);
	for (struct loop *loop = routine->loops; loop; loop = loop->next) {
		if (loop->owner == loop && loop->rule->most)
			printf("%*s%s: %lld rounds of %lld\n",
			       16 + 2 * (int)loop->depth, "", loop->name,
			       loop->rule->most, loop->round);
	}
}

int main(int argc, char **argv)
{
	const struct instruction *entry;
	const char *calls = NULL;
	struct routine *routine;
	bool verbose = false;
	int option;

	while ((option = getopt(argc, argv, "t:v")) != -1) {
		if (option == 't')
			calls = optarg;
		else if (option == 'v')
			verbose = true;
		else
			return 2;
	}
	if (optind != argc - 2)
		errx(2, "name a file of rules and one function");

	rules_read(argv[optind]);
	listing = listing_read(stdin);
	entry = entry_named(argv[optind + 1], NULL);
	if (!entry)
		errx(2, "no function %s in the listing", argv[optind + 1]);
	routine = routine_get(entry, &(struct frames){ .count = 0 });
	if (routine->steps == NO_WAY)
		reject(entry, "no way to a return", NULL);
	for (struct routine *each = routines; each; each = each->next) {
		if (verbose && each->steps != NO_WAY)
			routine_print(each);
	}
	if (calls)
		printf("%lld %lld\n", routine->steps, replay(routine, calls));
	else
		printf("%lld\n", routine->steps);
	return 0;
}
