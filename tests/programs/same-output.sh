# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Real programs print the same under the preload as they do on glibc.

# shellcheck source=../../bench/workloads/programs.sh
. "${top_srcdir:?}/bench/workloads/programs.sh"
# shellcheck source=interposed.sh
. "$top_srcdir/tests/programs/interposed.sh"

# Far more than any of them allocates just to start.
real_work=$((1 << 20))

# try NAME PROCESS
try() {
	"prepare_$1" && same_output "$2" $real_work timeout 120 "${command[@]}"
}

try_with() {
	export "${1?}"
	try "${@:2}"
}

python_and_children() {
	same_output python3 $real_work timeout 120 \
		python3 -W ignore "$top_srcdir/tests/programs/workers.py" &&
		served tr 1
}

notices_glibc() {
	! same_output perl 1 env -u LD_PRELOAD perl -e 'print 1' &&
		cmp plain preloaded
}

notices_a_difference() {
	# shellcheck disable=SC2016 # Perl expands it.
	! same_output perl 1 perl -e 'print "<$ENV{LD_PRELOAD}>"' &&
		served perl 1
}

check_with python3 "Python" try python python3
check_with python3 "Python with threads, forks and subprocesses" \
	python_and_children
check_with perl "Perl" try perl perl
check_with g++ "GCC compiling C++" try g++ cc1plus
check_with git "git" try git git
check_with sqlite3 "SQLite" try sqlite sqlite3
check_with lua5.4 "Lua" try lua lua5.4
check_with jq "jq" try jq jq
check_with z3 "Z3" try z3 z3
check_with sort "sort with threads" try sort sort
check_with xz "xz with threads" try xz xz
check_with sqlite3 "SQLite on plain TLSF" try_with TLSF_PLAIN=1 sqlite sqlite3
check_with perl "Perl in checked mode" try_with TLSF_CHECK=1 perl perl
check_with perl "a program that stayed on glibc is noticed" notices_glibc
check_with perl "different output is noticed" notices_a_difference
tap_done
