# SPDX-License-Identifier: MIT
# Lays out lines of: pattern, contender, and the report of bench/latency.

function conclude() {
	if (ours && best)
		printf "%-12s best peer (%s) over tlsf, %s: %.2f\n", pattern, peer,
		       judged, best / ours
	ours = best = 0
}

BEGIN {
	row = "%-12s %-11s %8s %6s %7s %8s %8s %9s %6s %s\n"
	printf row, "pattern", "malloc", "samples", "median", "99%", "99.9%",
	       "99.99%", "worst", "faults", "worst call"
}

$1 != pattern {
	conclude()
	pattern = $1
	print ""
}

{
	printf row, $1, $1 == "timer" ? "none" : $2, $3, $4, $5, $6, $7, $8, $9,
	       $10
	column = pattern ~ /^(loop|messages)$/ ? 6 : pattern ~ /-unset/ ? 7 : 8
	judged = column == 6 ? "at 99.9%" : column == 7 ? "at 99.99%" : "worst call"
	figure = $column
	if ($2 == "tlsf") {
		ours = figure
	} else if ($2 != "tlsf-shared" && (!best || figure < best)) {
		best = figure
		peer = $2
	}
}

END {
	conclude()
}
