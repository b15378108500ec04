#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: malloc.sh x86_64|aarch64
# Proves the bound of a thread's own pool, for the preload and for a static
# program, and holds the figures to the table in tlsf-bound(7).
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

machine=$1
tool=${top_builddir:?}/bench/tlsf-bound
manual=$top_srcdir/man/tlsf-bound.7
build=$top_builddir
read -ra compiler <<<"${CC:?}"
read -ra flags <<<"${CFLAGS-}"

# The table's first field is the call, and its second the limit.
declare -A first_field=([x86_64]=3 [aarch64]=5)

# For the other machine, only the allocator is built, with the default flags.
cross_build() {
	local host=$machine-linux-gnu

	build=$top_builddir/cross/bound-$machine
	compiler=("$host-gcc")
	flags=(-g -O2)
	mkdir -p "$build" && cd "$build" || return
	[ -f Makefile ] || "$top_srcdir/configure" -q --host="$host" \
		CC="$host-gcc" CFLAGS="${flags[*]}" CXX=no || return
	"${MAKE:-make}" -s preload/libtlsf-preload.la preload/tlsf-malloc.o
}

link_program() {
	echo 'int main(void) { return 0; }' |
		"${compiler[@]}" "${flags[@]}" -static -pthread \
			"$build/preload/tlsf-malloc.o" -xc - -o program
}

# is_proved FILE: leaves a line "CALL LONGEST LIMIT" for each call in found.
is_proved() {
	"$tool" "$1" | tail -n +2 | tr -s ' ' >found && ! grep absent found
}

# is_as_stated FIELD: a figure may fall by a tenth before the table must follow.
is_as_stated() {
	local call longest limit stated status=0

	while read -r call longest limit; do
		stated=$(grep "^$call|$limit|" "$manual" | cut -d'|' -f"$1")
		[[ $stated && $longest != none ]] &&
			((longest <= stated && 10 * longest >= 9 * stated)) &&
			continue
		echo "$call takes $longest, and the manual says $stated"
		status=1
	done <found
	[ -s found ] && return $status
}

# test_build NAME FILE FIELD
test_build() {
	local name="$machine, $1"

	check "$name: every call is free of loops and within its limit" \
		is_proved "$2"
	echo "# $name: $(cut -d' ' -f1,2 found | paste -sd, | sed 's/,/, /g')"
	if [[ ${flags[*]} == '-g -O2' &&
		$("${compiler[@]}" -dumpfullversion 2>&1) == 12.* ]]; then
		check "$name: the figures are the manual's" is_as_stated "$3"
	else
		skip "$name: the manual's figures" \
			'they are for GCC 12 and the default CFLAGS'
	fi
}

[[ $("${compiler[@]}" -dumpmachine) == "$machine"-* ]] || cross_build || exit
cd "$scratch" && link_program || exit
field=${first_field[$machine]}
test_build preload "$build/preload/.libs/libtlsf-preload.so" "$field"
test_build 'static program' program $((field + 1))
tap_done
