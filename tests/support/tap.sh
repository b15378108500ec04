# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# TAP output for the test scripts, which source this file and end in tap_done.
# $scratch is a folder of their own, removed at exit.

set -u -o pipefail
: "${top_srcdir:?run the tests through make check}" "${top_builddir:?}"

tap_count=0
tap_failures=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check NAME COMMAND...: one test, whose output is shown only if it fails.
check() {
	local name=$1
	shift
	tap_count=$((tap_count + 1))
	if ("$@") >"$scratch/.output" 2>&1; then
		echo "ok $tap_count - $name"
	else
		echo "not ok $tap_count - $name"
		sed 's/^/# /' "$scratch/.output"
		tap_failures=$((tap_failures + 1))
	fi
}

# skip NAME REASON
skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count - $1 # SKIP $2"
}

# check_with PROGRAM NAME COMMAND...: skipped if PROGRAM is not installed.
check_with() {
	if command -v "$1" >/dev/null; then
		check "${@:2}"
	else
		skip "$2" "no $1"
	fi
}

tap_done() {
	echo "1..$tap_count"
	[ "$tap_failures" -eq 0 ]
}
