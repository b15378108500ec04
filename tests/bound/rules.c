// SPDX-License-Identifier: MIT
/* Reads the rules, and finds the one for a place in the source. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "rules.h"

static struct rule *rules;

static enum rule_kind kind_named(const char *name)
{
	static const char *const names[] = { "outside", "loop", "library",
					     "pointer" };

	for (enum rule_kind kind = 0; kind <= RULE_POINTER; kind++) {
		if (!strcmp(name, names[kind]))
			return kind;
	}
	errx(2, "no rule is of kind \"%s\"", name);
}

static long long number(const char *text)
{
	if (!text || !matches(text, "+([0-9])"))
		errx(2, "a rule lacks its number");
	return strtoll(text, NULL, 10);
}

/* The rule keeps pointers into @line. */
static struct rule *rule_parse(char *line)
{
	struct rule *rule = allocated(calloc(1, sizeof(*rule)));
	char *kind = strsep(&line, " "), *path, *names;

	rule->nests = !strcmp(kind, "nest");
	rule->kind = rule->nests ? RULE_LOOP : kind_named(kind);
	path = strsep(&line, " ");
	if (!path)
		errx(2, "a rule lacks its path");
	names = strsep(&path, "+");
	rule->having = path;
	while (names)
		frames_push(&rule->path, strsep(&names, "/"));
	if (rule->kind == RULE_POINTER)
		rule->function = line ? line : "";
	else if (rule->kind != RULE_OUTSIDE)
		rule->most = number(line);
	return rule;
}

void rules_read(const char *file)
{
	FILE *input = fopen(file, "r");
	struct rule **last = &rules;
	char *line;

	if (!input)
		err(2, "%s", file);
	while (fscanf(input, " %m[^\n]", &line) == 1) {
		*last = rule_parse(line);
		last = &(*last)->next;
	}
	fclose(input);
}

bool name_matches(const char *name, const char *choices)
{
	for (;;) {
		size_t length = strcspn(choices, "|*");

		if (!strncmp(name, choices, length) &&
		    (!name[length] || choices[length] == '*'))
			return true;
		choices = strchr(choices, '|');
		if (!choices++)
			return false;
	}
}

static bool path_matches(const struct frames *path, const struct frames *stack)
{
	size_t last = path->count - 1, found = 0;

	if (!name_matches(stack->names[stack->count - 1], path->names[last]))
		return false;
	for (size_t i = 0; i + 1 < stack->count && found < last; i++)
		found += name_matches(stack->names[i], path->names[found]);
	return found == last;
}

const struct rule *rule_find(enum rule_kind kind, const struct frames *stack,
			     const struct rule *after)
{
	const struct rule *rule = after ? after->next : rules;

	while (rule &&
	       (rule->kind != kind || !path_matches(&rule->path, stack)))
		rule = rule->next;
	return rule;
}

bool rules_mention_caller(const char *name)
{
	for (const struct rule *rule = rules; rule; rule = rule->next) {
		for (size_t i = 0; i + 1 < rule->path.count; i++) {
			if (name_matches(name, rule->path.names[i]))
				return true;
		}
	}
	return false;
}
