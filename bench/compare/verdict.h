/* SPDX-License-Identifier: MIT */
/* From samples to words: what the table and the JSON both say. */
#ifndef COMPARE_VERDICT_H
#define COMPARE_VERDICT_H

#include "comparison.h"
#include "statistics.h"

enum verdict {
	VERDICT_INCONCLUSIVE,
	VERDICT_SAME,
	VERDICT_BETTER,
	VERDICT_WORSE
};

extern const char *const verdict_words[];

struct finding {
	struct ratio exact;
	/* In whole percent, the interval rounded outwards: 82, 79 and 86. */
	struct ratio percent;
	enum verdict verdict;
};

/* Contender @index against the baseline. */
struct finding verdict_finding(const struct comparison *comparison, int index,
			       enum metric metric);

/* The weightiest metric that is not the same decides, even if it is open. */
enum verdict verdict_overall(const struct comparison *comparison, int index);

/* Whether the overall verdict on any contender is inconclusive. */
bool verdict_is_open(const struct comparison *comparison);

/* The contender with the best typical figure. */
int verdict_leader(const struct comparison *comparison, enum metric metric);

/* Whether the runs show that contender @index is worse than @leader. */
bool verdict_trails(const struct comparison *comparison, int index, int leader,
		    enum metric metric);

/* The closing sentence, on TLSF against the baseline, from malloc(). */
char *verdict_sentence(const struct comparison *comparison);

#endif
