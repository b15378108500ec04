# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The library as firmware takes it: lib/*.c, with no configure step.
# shellcheck source=../tap.sh
. "${top_srcdir:?}/tests/tap.sh"

read -ra cc <<<"$CC"
cd "$scratch" || exit

builds_alone() {
	"${cc[@]}" -I"$top_srcdir/lib" "$top_srcdir"/lib/*.c -r -nostdlib -o all.o
}

# The table is the linker's, and a compiler may add stack protection by itself.
needs_only_mem_calls() {
	nm -u all.o >undefined &&
		! grep ' U ' undefined | grep -Ev \
			' (mem(cpy|move|set)|_GLOBAL_OFFSET_TABLE_|__stack_chk_.*)$'
}

# passes TEST ARGUMENT...
passes() {
	"${cc[@]}" -I"$top_srcdir/lib" "$top_srcdir/tests/pool/$1" "${@:2}" &&
		./a.out
}

check 'lib/*.c builds with no configure step' builds_alone
check 'it needs only memcpy, memmove and memset' needs_only_mem_calls
check 'it serves the default calls' passes core-default.c all.o

name='the size classes at 32 bits'
if { "${cc[@]}" -m32 -xc - <<<'#include <stdio.h>
int main(void) { return 0; }' && ./a.out; } 2>/dev/null; then
	check "$name" passes classes.c -m32 -O2
else
	skip "$name" 'no 32-bit C library'
fi
tap_done
