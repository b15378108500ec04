# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # The variables are for the tests.
# What the tests of tlsf-trace share. They run in $scratch.

# shellcheck source=../support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

here=$top_srcdir/tests/trace
tool=$top_builddir/bench/tlsf-trace
dump=$top_builddir/tests/trace/dump
subject=$top_builddir/tests/trace/subject
read -ra cc <<<"$CC"
export TMPDIR=$scratch LC_ALL=C
cd "$scratch" || exit

# says STATUS PATTERN ARGUMENT...: runs the tool, and leaves its output in "out".
says() {
	local status=0

	timeout 60 "$tool" "${@:3}" >out 2>&1 || status=$?
	cat out
	[ $status -eq "$1" ] && grep -qE -- "$2" out
}

# record SCENARIO...: leaves the trace in "trace", and its calls in "calls".
record() {
	says 0 'wrote trace' record -o trace -- "$subject" "$@" &&
		"$dump" trace >calls
}

# answers COMMAND ARGUMENT... FILTER: leaves the tool's JSON in "json".
answers() {
	timeout 60 "$tool" "$1" --json "${@:2:$#-2}" >json
	head -c 4000 json
	jq -e "${!#}" json
}

# line_of WORD FILE: the line of that test program with WORD as its comment.
line_of() {
	grep -n "/\* $1 \*/" "$here/$2" | cut -d: -f1
}

# is_exact RUNNER FLAG: "RUNNER FLAG SIZE" runs layouts.c, and leaves a "trace".
is_exact() {
	local size smallest

	"$@" 100000 && answers size trace '.pools[0] | .made_with == 100000 and .cautions == []' ||
		return
	size=$(jq '.pools[0].size' json)
	smallest=$(jq '.pools[0].smallest[0].size' json)
	"$@" "$size" || return
	"$@" $((smallest - 16))
	[ $? -eq 1 ]
}
