# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Shared by the tests of tlsf-compare, which run in their scratch folder.

# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

tool=$top_builddir/bench/tlsf-compare
# shellcheck disable=SC2034 # For the scripts that source this one.
subject=$top_builddir/tests/compare/subject
sources=$top_srcdir/tests/compare
cd "$scratch" || exit
exec </dev/null
export LC_ALL=C

# compare ARGUMENT...: one timed run each, unless the arguments say otherwise.
compare() {
	"$tool" --runs 1 "$@"
}

# reports FILTER ARGUMENT...: the JSON report satisfies the jq filter.
reports() {
	compare --json "${@:2}" >report.json && cat report.json &&
		jq -e "$1" report.json
}

# refuses PATTERN ARGUMENT...: fails with such a message, and with no table.
refuses() {
	local status=0

	compare "${@:2}" >table 2>message || status=$?
	cat table message
	[[ $status == [12] && ! -s table ]] && grep -q -e "$1" message
}

# eventually COMMAND...: allows a loaded machine a minute.
eventually() {
	for _ in {1..3000}; do
		"$@" && return
		sleep 0.02
	done
	return 1
}

# compile ARGUMENT...
compile() {
	# shellcheck disable=SC2086 # CC may hold options.
	$CC -D_GNU_SOURCE "$@"
}

compile -shared -fPIC -o forward.so "$sources/forwarding-malloc.c"
