#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs each seed with TLSF_STATS=1, and again in a fixed heap of the size that
# this suggests: `make bench-reserve [SEEDS='1-200 731'] [PRELOAD=path]`
set -eu -o pipefail

# shellcheck source=seeds.sh
. "$(dirname "$(realpath "$0")")/seeds.sh"

# run_with SEED SETTING...: the figures of the program, and of the preload.
run_with() {
	timeout 120 env LD_PRELOAD="$preload" TLSF_STATS=1 "${@:2}" "$mix" "$1" 2>&1
}

# measure SEED: seed, threads, live bytes, MiB suggested, aligned?, enough?
measure() {
	local first second size enough=0

	first=$(run_with "$1")
	size=$(figure TLSF_RESERVE "$first")
	if second=$(run_with "$1" TLSF_{RESERVE,LIMIT}="${size}M") &&
		[ "$(figure breaches "$second")" = 0 ]; then
		enough=1
	fi
	echo "$1" "$(figure threads "$first")" "$(figure peak_live "$first")" \
		"$size" "$("$mix" --describe "$1" | grep -c '^aligned')" $enough
}

choose_seeds
for seed in "${seeds[@]}"; do
	[ ! -t 2 ] || printf 'seed %-10s\r' "$seed" >&2
	measure "$seed"
done | awk '
	function add(group) {
		sums[group] += ratio
		counts[group]++
	}
	function show(group) {
		if (counts[group])
			printf "%6.2f  %s (%d)\n", sums[group] / counts[group],
			       group, counts[group]
	}
	{
		ratio = ($4 - $2) * 1048576 / $3
		ratio = ratio < 1 ? 1 : ratio
		add("all seeds")
		add($2 > 1 ? "with threads" : "one thread")
		if (!$5)
			add("without aligned blocks")
		if (!$6)
			failed = failed " " $1
	}
	END {
		print "Suggested reserve, less 1 MiB a thread, over peak live data."
		print "A ratio below 1 counts as 1. Means:"
		show("all seeds")
		show("one thread")
		show("with threads")
		show("without aligned blocks")
		print "Seeds that breached or ran out:" (failed ? failed : " none")
		exit failed != ""
	}'
