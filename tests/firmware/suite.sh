# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the scripts of make check-firmware source.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"
# shellcheck source=tests/firmware/cross.sh
. "$top_srcdir/tests/firmware/cross.sh"

# runs FILE_OR_FLAG...
runs() {
	image "$@" && emulate
}

# suite LABEL FILE_OR_FLAG...: the image's TAP results become this script's.
suite() {
	local output status=0 name

	output=$(runs "${@:2}" 2>&1) || status=$?
	while read -r _ _ _ name; do
		check "$1: $name" true
	done < <(grep '^ok ' <<<"$output")
	if [ $status -ne 0 ] || ! grep -q '^1\.\.[1-9]' <<<"$output"; then
		check "$1: ends well" fail_with "$output" "exit status $status"
	fi
}

fail_with() {
	printf '%s\n' "$@" | grep -v '^ok '
	return 1
}
