#!/bin/bash
# SPDX-License-Identifier: MIT
# Memcheck on programs linked to the ordinary library.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

programs=$top_builddir/tests/debug

memcheck() {
	timeout 300 valgrind --leak-check=full --error-exitcode=99 "$@"
}

# finds HEAP CASE PATTERN...: one error, whose report has the case's own frame.
finds() {
	local report pattern

	report=$(memcheck --errors-for-leak-kinds=definite \
		"$programs/access" "$1" "$2" 2>&1)
	echo "$report"
	for pattern in "${@:3}" ": $2 (access.c" 'SUMMARY: 1 errors'; do
		grep -q "$pattern" <<<"$report" || return
	done
}

# try HEAP CASE PATTERN...
try() {
	check "$1: $2" finds "$@"
}

past='0 bytes after a block of size'
freed="0 bytes inside a block of size 40 free'd"
unset='depends on uninitialised value'

try pool write_past_end 'Invalid write of size 1' "$past 37 "
try pool read_past_shrunk 'Invalid read' "$past 40 "
try pool read_after_realloc 'Invalid read' "$freed"
try pool read_after_carrying_on 'Invalid read' "$freed"
try pool read_past_nested 'Invalid read' "$past 40 "
try pool read_past_grown 'Invalid read' "$past 1,048,576 "
try pool read_in_callback 'Invalid read' "$past 40 "
try pool branch_on_moved_unset "$unset"
for heap in pool default created; do
	try $heap read_past_end 'Invalid read'
	try $heap read_before_start 'Invalid read' '1 bytes before a block'
	try $heap read_after_free 'Invalid read' "$freed"
	try $heap read_after_next_malloc 'Invalid read' "$freed"
	try $heap branch_on_unset "$unset"
	try $heap free_again 'Invalid free' "$freed" 'tlsf: double free'
	try $heap leak '40 bytes in 1 blocks are definitely lost'
done

check 'correct programs' memcheck "$programs/correct"
TLSF_CHECK=1 check 'correct programs, checked' memcheck "$programs/correct"
check 'a library loaded again' memcheck --errors-for-leak-kinds=none \
	"$programs/reloaded" "$top_builddir/lib/.libs/libtlsf.so"

# Memcheck's malloc wins over a preloaded one, unless it is told otherwise.
preload=$top_builddir/preload/.libs/libtlsf-preload.so

preload_runs() {
	local report

	report=$(TLSF_CHECK=1 memcheck --soname-synonyms=somalloc=nouserintercepts \
		"$programs/access" malloc write_past_end 2>&1)
	echo "$report"
	grep -q 'tlsf: overrun' <<<"$report" && grep -q ': 0 errors' <<<"$report"
}

# The error is the same on glibc, so Memcheck must say whose malloc it replaced.
LD_PRELOAD=$preload VALGRIND_OPTS=-v try malloc read_after_free 'Invalid read' \
	"$freed" '(libtlsf-preload.so:malloc) redirected'
LD_PRELOAD=$preload check 'the preload, left in place' preload_runs

tap_done
