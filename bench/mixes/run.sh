#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs seeded workloads on glibc and on the preload, and reports the worst:
# `make bench-mixes [SEEDS='1-200 731'] [PRELOAD=path]`
set -eu -o pipefail
: "${top_builddir:?run this through make bench-mixes}"

here=$(dirname "$(realpath "$0")")
# shellcheck source=seeds.sh
. "$here/seeds.sh"
results=$top_builddir/bench/mixes/results.tsv
failed=()

# run_on LIBRARY SEED: prints the figures. An empty LIBRARY means glibc.
run_on() {
	local line origin

	line=$(timeout 120 env LD_PRELOAD="$1" "$mix" "$2") || return
	origin=${line#* malloc=}
	# The loader only warns of a library that it cannot preload.
	if [[ $origin != "$1" && (-n $1 || $origin != */libc.so*) ]]; then
		echo "malloc came from $origin, not ${1:-glibc}" >&2
		return 2
	fi
	echo "${line% malloc=*}"
}

# record CONTENDER FIGURES: adds a row to the table, and at first its heading.
record() {
	[ -s "$results" ] ||
		sed 's/=[^ ]*//g; s/ /\t/g' <<<"malloc $2" >"$results"
	sed 's/[a-z_]*=//g; s/ /\t/g' <<<"$1 $2" >>"$results"
}

# measure SEED RUNS: each malloc runs back to back, so that its later runs find
# pages that the host still backs.
measure() {
	local glibc=() ours=() line run status=0

	[ ! -t 2 ] || printf 'seed %-10s\r' "$1" >&2
	for ((run = 0; run < 2 * $2 && !status; run++)); do
		if ((run < $2)); then
			glibc+=("$(run_on '' "$1")") || status=$?
		else
			ours+=("$(run_on "$preload" "$1")") || status=$?
		fi
	done
	# No other seed would fare better if the wrong malloc is loaded.
	((status != 2)) || exit 2
	if ((status)); then
		echo "seed $1: the run ended with status $status" >&2
		return 1
	fi
	for line in "${ours[@]}"; do
		[ "${line#*checksum=}" != "${glibc[0]#*checksum=}" ] || continue
		echo "seed $1: the checksum differs from glibc's" >&2
		return 1
	done
	for ((run = 0; run < $2; run++)); do
		record glibc "${glibc[run]}"
		record ours "${ours[run]}"
	done
}

choose_seeds
: >"$results"
for seed in "${seeds[@]}"; do
	measure "$seed" 1 || failed+=("$seed")
done

# Timing a seed again may bring another into the worst, so go on until none is.
while suspects=$(awk -v suspects=1 -v skip="${failed[*]}" \
	-f "$here/table.awk" "$results") && [ -n "$suspects" ]; do
	for seed in $suspects; do
		measure "$seed" 3 || failed+=("$seed")
	done
done

echo "Seeded mixes on $preload"
awk -v skip="${failed[*]}" -f "$here/table.awk" "$results"
echo
echo "Every run: $results"
echo "A seed's recipe: $mix --describe SEED"
if [ ${#failed[@]} -gt 0 ]; then
	echo "FAILED, and left out above: seeds ${failed[*]}"
	exit 1
fi
