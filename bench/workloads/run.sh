#!/bin/bash
# SPDX-License-Identifier: MIT
# `make bench [MEMORY=cold] [ONLY='churn perl'] [RUNS=5] [SET=held-out] [PEERS='a.so b.so']`
set -eu -o pipefail
: "${top_builddir:?run this through make bench}"

here=$(dirname "$(realpath "$0")")
built=$top_builddir/bench/workloads
runs=${RUNS:-5}
full_size=1
# shellcheck source=../choose.sh
. "$here/../choose.sh"
# shellcheck source=programs.sh
. "$here/programs.sh"

synthetic=(tiny churn mixed medium large huge big-heap calloc aligned realloc
	realloc-big new-delete tree fragment threads-2 threads-64 producer
	hand-on false-sharing thread-start fork)

# The floor cannot run these.
threaded=(threads-2 threads-64 producer hand-on false-sharing thread-start
	sort xz ruby)

# MiB of pages that the host backs before each run. Otherwise a contender that
# uses huge pages is slow or fast by the chance of what ran before it.
declare -A warmth=([big-heap]=2600 [huge]=800 [large]=700)

# prepare NAME: sets $group and $command.
prepare() {
	group=allocation-bound
	command=("$built/workload" "$1")
	if [ "$1" = new-delete ]; then
		command=("$built/new-delete")
	elif [ "$1" = start-up ]; then
		group=start-up
	elif declare -F "prepare_$1" >/dev/null; then
		group=programs
		"prepare_$1"
	fi
}

# measure NAME: prints a line for table.awk.
measure() {
	local contenders=(mimalloc jemalloc tcmalloc "${peers[@]}")
	local before="'$built/warm' ${warmth[$1]-300}"

	[ "${MEMORY-}" != cold ] || before='sleep 10'
	prepare "$1"
	[[ " ${threaded[*]} " == *" $1 "* ]] ||
		contenders+=("$built/.libs/libfloor.so")
	"$top_builddir/bench/tlsf-compare" --json --runs "$runs" -p "$before" \
		"${contenders[@]/#/--with=}" -- "${command[@]}" </dev/null |
		jq -r --arg group $group --arg name "$1" '.contenders |
			[$group, $name,
			 (.[0] | .wall_seconds.typical, .peak_rss_bytes.typical),
			 (.[1:][] | .name, 1 / .wall_seconds.ratio,
				    .peak_rss_bytes.ratio)] | @tsv'
}

if [[ ${MEMORY:-warm} != @(warm|cold) ]]; then
	echo "MEMORY must be warm or cold, not '$MEMORY'" >&2
	exit 2
fi
case ${SET:-main} in
main) choose "${synthetic[@]}" "${programs[@]}" start-up ;;
held-out) choose "${held_out_programs[@]}" ;;
*)
	echo "SET must be main or held-out, not '$SET'" >&2
	exit 2
	;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for name in "${chosen[@]}"; do
	[ ! -t 2 ] || printf '%-14s\r' "$name" >&2
	measure "$name"
done >results.tsv
echo "Relative to glibc, from $runs interleaved runs of each."
awk -f "$here/table.awk" results.tsv
