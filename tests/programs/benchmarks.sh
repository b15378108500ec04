# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The benchmarks' arithmetic and their refusals. No time is asserted.

# shellcheck source=interposed.sh
. "${top_srcdir:?}/tests/programs/interposed.sh"

built=${top_builddir:?}/bench

# has_line PATTERN: in the input, with its runs of spaces squeezed.
has_line() {
	tr -s " " >table
	cat table
	grep -x "$1" table
}

speed_table() {
	awk -f "$top_srcdir/bench/workloads/table.awk" <<-END | has_line "$1"
		allocation-bound a 1 1048576 tlsf 2 1 one 4 2 two 1 1 floor 8 1
		allocation-bound b 1 1048576 tlsf 8 4 one 1 2 two 9 1
		programs c 1 1048576 tlsf 0.5 1 one 1 1 two 1 1
		start-up start-up 1 1048576 tlsf 0.8 1 one 1 1 two 0.5 1
	END
}

latency_table() {
	awk -f "$top_srcdir/bench/latency/table.awk" <<-END | has_line "$1"
		steady glibc 9 1 2 3 6 900 0
		steady tlsf 9 1 2 4 7 100 0
		steady one 9 1 2 5 8 400 0
		loop glibc 9 1 2 30 35 40 0
		loop tlsf 9 1 2 20 25 90 0
		loop one 9 1 2 10 15 50 0
		holes-unset glibc 9 1 2 3 60 70 0
		holes-unset tlsf 9 1 2 3 20 90 0
	END
}

# refuses MESSAGE COMMAND...
refuses() {
	! "${@:2}" 2>errors && grep -F "$1" errors
}

check "geometric means, and ours over the best peer's" \
	speed_table 'allocation-bound 4.00 2.00 3.00 1.33 0.25'
check "peak RSS has a table of its own" \
	speed_table 'allocation-bound 2.00 2.00 1.00'
check "the worst loss is named" speed_table 'Lowest speed of tlsf: 0.50, on c'
check "start-up is given as added time" \
	speed_table 'Time to .*: tlsf +25%, one +0%, two +100%'
check "worst calls are compared with the best peer's" \
	latency_table 'steady best peer (one) .*: 4.00'
check "the loop is judged at its 99.9th percentile" \
	latency_table 'loop best peer (one) .*: 0.50'
check "a pattern without settings is judged at its 99.99th" \
	latency_table 'holes-unset best peer (glibc) .*: 3.00'
check "a workload's sum does not depend on the allocator" \
	same_output workload 1000000 "$built/workloads/workload" hand-on
check "the floor is an allocator" cmp <("$built/workloads/workload" aligned) \
	<(LD_PRELOAD=$built/workloads/.libs/libfloor.so \
		"$built/workloads/workload" aligned)
check "latency is not measured if the preload did not load" \
	refuses 'malloc does not come from absent.so' \
	env LD_PRELOAD=absent.so "$built/latency/latency" steady 1 1 samples
check "an unknown workload is refused" refuses "there is no 'chrun'" \
	env ONLY='mixed chrun' bash "$top_srcdir/bench/workloads/run.sh"
tap_done
