#!/bin/bash
# SPDX-License-Identifier: MIT
# Each misuse ends in SIGABRT and one exact line. With SURVEY=1 this also prints
# what glibc does, and what happens where misuse.txt promises nothing.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

program=$top_builddir/tests/debug/misuse
preload=LD_PRELOAD=$top_builddir/preload/.libs/libtlsf-preload.so

declare -A messages=(
	[double]='double free'
	[realloc]='realloc of a freed block'
	[pointer]='not the start of a block of this heap'
	[header]='damaged block header'
	[link]='damaged free-list link'
	[overrun]='overrun'
	[late]='write after free'
)

# run CASE HEAP [VARIABLE=VALUE...]: sets status, address and said.
run() {
	address=$(timeout 20 env -u TLSF_CHECK "${@:3}" "$program" "$2" "$1" \
		2>"$scratch/said")
	status=$?
	said=$(<"$scratch/said")
} 2>/dev/null

# ends_in KIND[:SIZE] CASE HEAP [VARIABLE=VALUE...]
ends_in() {
	local expected

	run "${@:2}"
	expected="tlsf: ${messages[${1%:*}]}: $address"
	if [[ $1 == *:* ]]; then
		expected+=", ${1#*:} bytes"
	else
		said=${said%, * bytes}
	fi
	printf 'expected: %s\ngot: %s\nstatus: %s\n' "$expected" "$said" "$status"
	[ "$said" = "$expected" ] && [ "$(kill -l "$status")" = ABRT ]
}

# try TITLE REPORT CASE HEAP [VARIABLE=VALUE...]
try() {
	if [ "$2" != - ]; then
		check "$1: $3" ends_in "${@:2}"
	elif [ -n "${SURVEY-}" ]; then
		run "${@:3}"
		echo "# $1: $3: status $status: $said"
	fi
}

while read -r name plain checked preloaded preloaded_checked; do
	# On 32 bits both links of a free block lie before what was its start.
	[[ $name != link-large || $(getconf LONG_BIT) = 64 ]] || preloaded=-
	try pool "$plain" "$name" pool
	try 'default pool' "$plain" "$name" default
	try 'checked pool' "$checked" "$name" checked
	try 'created checked pool' "$checked" "$name" created
	try 'default pool, TLSF_CHECK=1' "$checked" "$name" default TLSF_CHECK=1
	try preload "$preloaded" "$name" malloc "$preload"
	try 'preload, TLSF_CHECK=1' "$preloaded_checked" "$name" malloc \
		"$preload" TLSF_CHECK=1
	try glibc - "$name" malloc
done < <(grep -v '^#' "$top_srcdir/tests/debug/misuse.txt")

tap_done
