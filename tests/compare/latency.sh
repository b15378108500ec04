#!/bin/bash
# SPDX-License-Identifier: MIT
# What --latency says of aligned calls and of real-time threads.
# shellcheck disable=SC2016 # Commands and jq filters are expanded by others.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

realtime=$top_builddir/tests/compare/realtime
news=$top_builddir/tests/compare/aligned-news
compile -shared -fPIC -fno-builtin -o troubled.so "$sources/troubled-malloc.c"
peers=()
for peer in mimalloc jemalloc tcmalloc; do
	if PATH=$PATH:/sbin ldconfig -p | grep "lib$peer" >/dev/null; then
		peers+=(--with "$peer")
	fi
done

# check_realtime NAME COMMAND...: check, where SCHED_FIFO is allowed.
check_realtime() {
	if chrt -f 30 true 2>/dev/null; then
		check "$@"
	else
		skip "$1" "SCHED_FIFO is refused"
	fi
}

# lists THREADS ARGUMENT...: each contender has just these real-time threads,
# each as [name, policy, priority, threads, calls].
lists() {
	reports "all(.contenders[]; $1 == [.realtime_threads[] |
		[.name, .policy, .priority, .threads, .latency_ns.calls]])" \
		--latency "${@:2}"
}

no_empty_section() {
	reports 'all(.contenders[]; has("realtime_threads") | not)' \
		--latency "$subject" calls 5 &&
		compare --latency "$subject" calls 5 >table &&
		! grep -E 'Real-time threads|aligned' table
}

table_has_the_counts() {
	compare --latency --with ./troubled.so "$realtime" troubles >table ||
		return
	cat table
	sed -n '/^Real-time threads/,/^Verified/p' table >section
	grep -q '^aligned calls$' table &&
		grep -qx '"parent", SCHED_FIFO priority 10' section &&
		[ "$(grep -cE '^ +1 +80 .* 20 +0 +10$' section)" = 2 ] &&
		! grep -E '^.{81}' section
}

# The shell outlives the program, so that the run counts as a success.
killed=(sh -c '"$0" killed "$1"; [ $? = 137 ]' "$realtime")

name_stays_text() {
	local name=$'"\\%s\e[2J\n\xc2\x9b\xc3\xa9\xc3'

	lists '[["\"\\%s\u001b[2J\n\u009b\u00e9\ufffd",
		"SCHED_RR", 30, 1, 200]]' -- "${killed[@]}" "$name" &&
		compare --latency -- "${killed[@]}" "$name" >table &&
		grep -Fx $'""\\%s?[2J ??\xc3\xa9?", SCHED_RR priority 30' table
}

check "each aligned call is timed once" \
	reports 'all(.contenders[].latency_ns; .aligned.calls == 500 and
		.free.calls == 500 and .malloc.calls == 0)' \
	--latency --with ./troubled.so "$realtime" aligned
check "each aligned or nothrow new is timed once" \
	reports 'all(.contenders[].latency_ns; .aligned.calls == 400 and
		([.malloc, .free] | map(.calls / 100 | floor)) == [2, 6])' \
	--latency "${peers[@]}" "$news"
check "a failed aligned new throws, or returns null" \
	compare --latency "$news" huge
check "a program's own aligned operators are still called" \
	reports 'all(.contenders[].latency_ns; .aligned.calls == 0)' \
	--latency "$news-replaced"
check "no real-time threads, no section" no_empty_section
check_realtime "only faults and sleeps inside real-time calls count" \
	reports '[.contenders[2].realtime_threads[] | [.name, .latency_ns.calls,
		.minor_faults, .major_faults, .sleeps]] ==
		[["child", 80, 20, 0, 10], ["parent", 80, 20, 0, 10]]' \
	--latency --with ./troubled.so "$realtime" troubles
check_realtime "the table has the same counts" table_has_the_counts
echo data >cold && sync cold
if LD_PRELOAD=./troubled.so "$realtime" has-disk 2>/dev/null; then
	check_realtime "major faults are counted apart" \
		reports '.contenders[2].realtime_threads[0] |
			.major_faults == 3 and .minor_faults == 0' \
		--latency --with ./troubled.so "$realtime" disk
else
	skip "major faults are counted apart" "the scratch folder is in memory"
fi
check_realtime "a killed thread keeps its figures, and its name stays text" \
	name_stays_text
check_realtime "a name that is written to /proc is seen" \
	lists '[["thread", "SCHED_FIFO", 20, 1, 2],
		["main", "SCHED_FIFO", 10, 1, 2]]' \
	"$realtime" renamed
check_realtime "threads are merged across processes" \
	lists '[["pool", "SCHED_FIFO", 10, 5, 50]]' \
	sh -c '"$0" pool 2 & "$0" pool 3; wait' "$realtime"
check_realtime "threads past the limit are added up" \
	lists '[["pool", "SCHED_FIFO", 10, 256, 2560],
		[null, null, null, 4, 40]]' \
	"$realtime" pool 260
check_realtime "a forked child is a thread of its own" \
	lists '[["child", "SCHED_FIFO", 10, 1, 20],
		["forks", "SCHED_FIFO", 10, 1, 4]]' \
	"$realtime" forks
check_realtime "a promotion from outside the command is noticed" \
	lists '[["realtime", "SCHED_FIFO", 10, 1, 20]]' \
	--partial "$realtime" promoted 'LD_PRELOAD= chrt -f -p 10 $PPID'
if "$realtime" deadline 2>/dev/null; then
	check "SCHED_DEADLINE is real-time" \
		lists '[["realtime", "SCHED_DEADLINE", 0, 1, 20]]' \
		"$realtime" deadline
else
	skip "SCHED_DEADLINE is real-time" "SCHED_DEADLINE is refused"
fi
tap_done
