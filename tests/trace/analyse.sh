#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-trace size and replay, and the pool benchmark that shares their code.
# shellcheck source=helpers.sh
. "${top_srcdir:?}/tests/trace/helpers.sh"

fixture=$here/version-1.trace
"${cc[@]}" -shared -fPIC -o masmano.so "$here/peer.c"
"${cc[@]}" -shared -fPIC -o conte.so -DCONTE "$here/peer.c"
head -c 100 "$fixture" >short
printf '\211TLSFTR\n\3' >newer
cat "$fixture" "$fixture" >twice
: >empty
# One process, whose name has an escape in it, and one malloc of 2^62 bytes.
printf '\211TLSFTR\n\1\1\7\0\0\2\33p\10\0\20%b\100\0\2\0\0\0' \
	'\200\200\200\200\200\200\200\200' >huge

# figure LABEL: the number that follows it, for the last pool in "out".
figure() {
	sed -nE "s/^ *$1 +([0-9]+) .*/\1/p" out | tail -n 1
}

stored_trace() {
	"$dump" "$fixture" | diff "$here/everything.txt" - &&
		says 0 'pool size' size "$fixture" masmano.so conte.so &&
		[ "$(grep -c 'x libtlsf' out)" -eq 24 ]
}

size_holds_for_the_program() {
	local size

	record workload 1000000 && says 0 'aligned to 64' size trace || return
	size=$(figure 'pool size')
	"$subject" workload "$size" &&
		! "$subject" workload $((size - $(figure fragmentation) - 1024)) &&
		[ $(($(figure 'peak live') + $(figure overhead) +
			$(figure fragmentation))) -eq "$size" ] &&
		[ "$size" -lt $(($(figure 'peak live') * 2)) ]
}

too_small_a_pool() {
	says 1 wrote record -o trace "$subject" workload 20000 &&
		says 0 'caution: requests refused while recording' size trace
}

# They need their control block and 100,000 times 55 bytes, found within 0.1%.
peer_sizes() {
	local peer size

	record sheds-everything && says 0 smallest size trace masmano.so ./conte.so ||
		return
	for peer in masmano.so conte.so; do
		size=$(figure $peer)
		[ "$size" -ge 5501024 ] && [ "$size" -le 5506600 ] || return
	done
}

replay_times_each() {
	record workload 1000000 &&
		says 0 '3 replays each' replay trace masmano.so conte.so --runs 3 &&
		[ "$(grep -cE '^  (libtlsf|masmano.so|conte.so) .* ns per call' out)" -eq 3 ] &&
		grep 'too few calls to time' out
}

# only CHOICE HEADING
only() {
	says 0 "$2" size -p "$1" "$fixture" && [ "$(grep -c ^Process out)" -eq 1 ]
}

many_processes() {
	record many-children && says 0 'the 10 busiest of 13' size trace &&
		[ "$(grep -cE '^Process ([4-9]|1[0-3]),' out)" -eq 10 ] &&
		says 0 . size --all trace && [ "$(grep -c ^Process out)" -eq 13 ]
}

no_calls() {
	record nothing && says 1 'holds no calls' size trace
}

benchmark_tables() {
	record workload 1000000 &&
		"$top_builddir/bench/pool-bench" traces -- trace | tee out &&
		[ "$(grep -cE '^random .* 1000000$' out)" -eq 3 ] &&
		grep -E '^trace .* 8[0-9]{3}$' out &&
		[ "$(grep -cE '^(trace|random .*B) +[0-9]+ +- +[0-9]+$' out)" -eq 4 ]
}

check "a stored version 1 trace reads as it always did" stored_trace
check "the program runs in a pool of the size given" size_holds_for_the_program
check "a recording with refused requests is flagged" too_small_a_pool
check "the smallest pools of both other interfaces" peer_sizes
check "replay times every contender" replay_times_each
check "a process chosen by number" only 3 'forked from process 2'
check "a process chosen by name" only exe '^Process 4, exe'
check "a process that is not there" says 1 "no calls by a process 'x'" \
	size -p x "$fixture"
check "the busiest of many processes, or all" many_processes
check "a trace without calls" no_calls
check "a truncated file" says 1 'short is truncated' size short
check "a newer version" says 1 'format version 3.*reads up to version 2' replay newer
check "a foreign file" says 1 'is not a trace' size "$subject"
check "an endless foreign file" says 1 'is not a trace' size /dev/zero
check "an empty file" says 1 'empty is empty' size empty
check "two traces in one file" says 1 'twice is damaged' size twice
check "a folder" says 1 'Is a directory' size .
check "a pool beyond this machine" says 1 "larger than this machine's" size huge
check "control characters in a name" says 1 '^Process 1, \?p ' size huge
check "a library that is no TLSF" says 1 'libm.so.6 is no TLSF' \
	replay "$fixture" libm.so.6
check "a missing library" says 1 'cannot load no.so' size "$fixture" no.so
check "a bad number of runs" says 2 "not '0'" replay -n 0 "$fixture"
check "an option of another command" says 2 'runs does not apply' \
	size --runs 3 "$fixture"
check "an unknown command" says 2 "no command 'sise'" sise
check "the benchmark has a row in both tables for each trace" benchmark_tables
tap_done
