# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Starts a case of the test program. To test another build than the tree's:
#   CASES      the program
#   PRELOAD    the library; if empty, the cases that glibc passes run on it
#   EMULATOR   qemu-user and its options
#   ALLOCATOR  the file that malloc must come from, if it is not the library

# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

: "${CASES=$top_builddir/tests/preload/cases}"
: "${PRELOAD=$top_builddir/preload/.libs/libtlsf-preload.so}"
read -ra emulator <<<"${EMULATOR-}"
wrapper=(timeout -s KILL 120)
unset "${!TLSF_@}"

# launch [SETTING=VALUE...] CASE [ARGUMENT]
launch() {
	local settings=() loader=(LD_PRELOAD="$PRELOAD") file=${PRELOAD:-libc.so}

	while [[ $1 == *=* ]]; do
		settings+=("$1")
		shift
	done
	[ -z "${EMULATOR-}" ] || loader=("${emulator[@]}" -E "${loader[@]}")
	"${wrapper[@]}" env "${settings[@]}" "${loader[@]}" \
		"$CASES" "${ALLOCATOR:-${file##*/}}" "$@" </dev/null
}

# Filters out the one message that depends on who runs the tests.
messages() {
	grep -v '^tlsf: .*cannot lock' "$@" || true
}
