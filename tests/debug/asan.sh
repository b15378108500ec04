#!/bin/bash
# SPDX-License-Identifier: MIT
# AddressSanitizer on programs linked to a library built with it.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

lib=$top_srcdir/lib
sources=$top_srcdir/tests/debug
read -ra compile <<<"$CC -O1 -g -fsanitize=address -pthread"
compile+=(-D_GNU_SOURCE -DTLSF_LINUX -I"$lib")

build() {
	cd "$scratch" &&
		"${compile[@]}" -c "$lib"/*.c "$lib"/linux/{,*/}*.c &&
		"${compile[@]}" -O0 -o access "$sources"/{access,heap}.c ./*.o &&
		"${compile[@]}" -o correct "$sources/correct.c" ./*.o
}

# Older run-times crash now and then where addresses are widely randomised.
unrandomised=(setarch -R)
setarch -R true 2>/dev/null || unrandomised=()

run() {
	"${unrandomised[@]}" "$scratch/$1" "${@:2}" 2>&1
}

# finds HEAP CASE: the bad access is reported with the case's own frame.
finds() {
	local report

	report=$(run access "$1" "$2")
	echo "$report"
	grep -q 'AddressSanitizer: use-after-poison' <<<"$report" &&
		grep -q " in $2 " <<<"$report"
}

check 'the library builds' build
for heap in pool default; do
	for name in write_past_end read_past_{end,shrunk,nested,grown} \
		read_after_{free,next_malloc,realloc,carrying_on} \
		read_before_start; do
		check "$heap: $name" finds $heap "$name"
	done
done
check 'correct programs' run correct

tap_done
