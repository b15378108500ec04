#!/bin/bash
# SPDX-License-Identifier: MIT
# `make bench-latency [ONLY='steady burst-x10 loop'] [RUNS=5] [PEERS=a.so]`
set -eu -o pipefail
: "${top_builddir:?run this through make bench-latency}"

runs=${RUNS:-5}
preload=$top_builddir/preload/.libs/libtlsf-preload.so
patterns=(steady burst holes steady-x10 burst-x10 holes-x10 loop messages
	steady-unset burst-unset holes-unset)
# How far the heap is grown beforehand, in MiB: well above the live data.
declare -A heap_of=([timer]=1 [steady]=128 [burst]=48 [holes]=160 [loop]=192
	[messages]=192)

is_loop() {
	[[ $1 == loop || $1 == messages ]]
}

# settings_for CONTENDER HEAP_MIB PATTERN: keep all memory, and have it ready.
# With no heap to grow, only the first is kept, which loads the contender.
settings_for() {
	local reserve=$(($2 * 5 / 4))M tunables conf

	case ${1##*/} in
	glibc)
		# Fast bins put off merging, which one later call then pays for.
		tunables=$(printf 'glibc.malloc.%s:' mmap_max=0 mxfast=0 \
			trim_threshold=0x7fffffffffffffff top_pad=0x4000000)
		settings=(LD_PRELOAD= GLIBC_TUNABLES="${tunables%:}")
		;;
	tlsf)
		# The loop gets its pool by its policy, and the rest by their name.
		settings=(LD_PRELOAD="$preload" TLSF_THREAD_RESERVE="latency:$reserve")
		! is_loop "$3" || settings=(LD_PRELOAD="$preload"
			TLSF_THREAD_RESERVE=64M TLSF_RESERVE="$reserve")
		settings+=(TLSF_BREACH=abort)
		;;
	tlsf-shared)
		settings=(LD_PRELOAD="$preload" TLSF_RESERVE="$reserve")
		;;
	*mimalloc*)
		settings=(LD_PRELOAD="${1/#mimalloc/libmimalloc.so.2}"
			MIMALLOC_PAGE_RESET=0
			MIMALLOC_ALLOW_DECOMMIT=0 MIMALLOC_PURGE_DELAY=-1
			MIMALLOC_EAGER_COMMIT_DELAY=0
			MIMALLOC_RESERVE_OS_MEMORY=$(($2 * 5 / 4 + 256))MiB)
		;;
	jemalloc)
		conf=dirty_decay_ms:-1,muzzy_decay_ms:-1,oversize_threshold:0
		# Its worst calls flush the cache, which pays only under threads.
		is_loop "$3" || conf+=,tcache:false
		settings=(LD_PRELOAD=libjemalloc.so.2
			MALLOC_CONF="$conf,lg_extent_max_active_fit:32")
		;;
	tcmalloc)
		settings=(LD_PRELOAD=libtcmalloc_minimal.so.4
			TCMALLOC_RELEASE_RATE=0)
		;;
	*) settings=(LD_PRELOAD="$1") ;;
	esac
	(($2)) || settings=("${settings[0]}")
}

# measure PATTERN CONTENDER...: interleaved runs; a line for each contender.
measure() {
	local name=${1%-*} scale=1 heap run contender label result

	[[ $1 != *-x10 ]] || scale=10
	heap=$((heap_of[$name] * scale))
	[[ $1 != *-unset ]] || heap=0
	for ((run = 1; run <= runs; run++)); do
		for contender in "${@:2}"; do
			settings_for "$contender" $heap "$name"
			label=$(basename "${contender%%.so*}")
			label=${label#lib}
			result=$(env "${settings[@]}" \
				"$top_builddir/bench/latency/latency" \
				"$name" $scale $heap "$scratch/${contender//\//_}")
			[ "$run" -lt "$runs" ] || echo "$1 $label $result"
		done
	done
	rm "$scratch"/*
}

# shellcheck source=../choose.sh
. "$(dirname "$0")/../choose.sh"
choose "${patterns[@]}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cat <<END
Nanoseconds, memory locked, the timer's cost included. Each call counts with its
lowest time in $runs fresh processes. For "loop": all calls of one cycle of a 1 kHz
SCHED_FIFO loop, over the cycles of all $runs. Page faults are the last process's.
In "messages", all of that loop's blocks go to other threads or come from them.
"tlsf" has a pool of its own for the timed thread, and "tlsf-shared" a reserve.
For "-unset": no settings, and memory is neither locked nor grown beforehand.

END
{
	measure timer glibc
	for pattern in "${chosen[@]}"; do
		ours=(tlsf)
		[[ $pattern == *-unset ]] || ours+=(tlsf-shared)
		measure "$pattern" glibc "${ours[@]}" mimalloc jemalloc tcmalloc \
			"${peers[@]}"
	done
} | awk -f "$(dirname "$0")/table.awk"
