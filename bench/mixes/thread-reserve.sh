#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs each seed under SCHED_FIFO with TLSF_STATS=1, and again with pools of the
# largest size that this suggests for a thread:
# `make bench-thread-reserve [SEEDS='1-200 731'] [PRELOAD=path]`
set -eu -o pipefail

# shellcheck source=seeds.sh
. "$(dirname "$(realpath "$0")")/seeds.sh"

# run_with SEED SETTING...: the figures of the program, and of the preload.
run_with() {
	timeout 120 chrt -f 1 env LD_PRELOAD="$preload" "${@:2}" "$mix" "$1" 2>&1
}

# Hundreds of threads, each with the pool of the hungriest, may not fit.
fits_in_memory() {
	(($1 < $(getconf _PHYS_PAGES) * $(getconf PAGESIZE) / 2))
}

# measure SEED: seed, threads, live bytes, bytes suggested, verdict
measure() {
	local first size threads verdict=enough

	first=$(run_with "$1" TLSF_STATS=1)
	size=$(grep -oP 'TLSF_THREAD_RESERVE=\K\w+' <<<"$first" |
		numfmt --from=iec | sort -n | tail -n 1)
	threads=$(figure threads "$first")
	if ! fits_in_memory $((size * threads)); then
		verdict=skipped
	elif ! run_with "$1" TLSF_THREAD_RESERVE="$size" TLSF_BREACH=abort \
		>/dev/null; then
		verdict=breached
	fi
	echo "$1" "$threads" "$(figure peak_live "$first")" "$size" $verdict
}

if ! chrt -f 1 true 2>/dev/null; then
	echo 'SCHED_FIFO needs root or "ulimit -r 1"' >&2
	exit 2
fi
choose_seeds
for seed in "${seeds[@]}"; do
	[ ! -t 2 ] || printf 'seed %-10s\r' "$seed" >&2
	measure "$seed"
done | awk '
	$2 == 1 { sum += $4 / $3; count++ }
	{ seeds[$5] = seeds[$5] " " $1 }
	END {
		if (count)
			printf "Suggested pool over peak live data, one thread: " \
			       "mean %.2f (%d)\n", sum / count, count
		if ("skipped" in seeds)
			print "Too large for this machine:" seeds["skipped"]
		failed = "breached" in seeds
		print "Seeds that breached:" (failed ? seeds["breached"] : " none")
		exit failed
	}'
