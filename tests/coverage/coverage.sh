# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Usage: coverage.sh 'PROGRAM...' 'TEST...'
# Builds both libraries with counters in coverage/, runs the tests on them, and
# lists each branch, as taken or missed, in coverage/branches.txt.
#
# Code that is not compiled for this machine has no figure: lib/ports/,
# and the code for 32 bits, for processors without atomics and for ASan.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

top_srcdir=$(realpath "$top_srcdir") # As gcov will spell it.
read -ra programs <<<"$1"
read -ra tests <<<"$2"
make=("$MAKE" -s "-j$(nproc)")
unset MAKEFLAGS

# Optimised, a function would count once for each place where it is inlined.
counting="-O0 -g --coverage -fprofile-update=atomic"
counting+=" -include $top_srcdir/tests/coverage/dump.h"

build() {
	"$top_srcdir/configure" -q --disable-static CC=gcc &&
		"${make[@]}" CFLAGS="$counting" lib/libtlsf.la \
			preload/libtlsf-preload.la \
			tests/firmware/host/bare-{libc,ports,table,unlocked} \
			tests/preload/sizes &&
		"${make[@]}" "${programs[@]}"
}

# Counters cost time, memory and system calls, which some tests rule out. So a
# failure is only noted: make check is the judge of that.
run_tests() {
	local logs=("${tests[@]%.sh}")

	# The longest comes first, so that the others run beside it.
	"${make[@]}" -k tests/preload/unstepped.log check-valgrind \
		"${logs[@]/%/.log}" >tests.log 2>&1
	grep -E '^(FAIL|ERROR|not ok)' tests.log | sed 's/^/# with counters: /'
}

list_branches() {
	find . -name '*.gcno' -print0 | xargs -0 -n 1 gcov -bct 2>gcov.log |
		awk -v top="$top_srcdir" -f "$top_srcdir/tests/coverage/merge.awk" |
		sort -V
}

# reaches FOLDER PERCENT
reaches() {
	local all taken

	all=$(grep -c "^$1/" branches.txt) || return
	taken=$(grep -c "^$1/.* taken" branches.txt)
	echo "$taken of $all, $((100 * taken / all)).$((1000 * taken / all % 10))%"
	((100 * taken >= $2 * all))
}

# test_folder FOLDER PERCENT
test_folder() {
	check "the tests take $2% of the branches in $1/: $(reaches "$@")" \
		reaches "$@"
}

cd "${top_builddir:?}" && rm -rf coverage && mkdir coverage && cd coverage &&
	build >build.log || exit
run_tests
list_branches >branches.txt || exit
test_folder lib 95
test_folder preload 90
tap_done
