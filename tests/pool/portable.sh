# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The library as firmware takes it: lib/*.c, with no configure step.
# shellcheck source=../support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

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

builds_as_one_file() {
	cp "$top_builddir/single/tlsf.c" . && "${cc[@]}" -Wall -Werror -c tlsf.c &&
		passes core-default.c tlsf.o
}

# At -Og, GCC fails on a function that it has to inline but finds too late.
takes_addresses() {
	local level

	for level in -O0 -Og -O2; do
		"${cc[@]}" $level -I"$top_srcdir/lib" -c -xc - <<-END || return
			#include <tlsf/mini.h>
			static inline void *use(void *(*f)(uint32_t)) { return f(3); }
			void *take(void) { return use(uMalloc); }
		END
	done
}

# No include of a program's may find a private header.
shows_only_public_headers() {
	[ "$(cd "$top_srcdir/lib" && echo ./*.h)" = ./tlsf.h ]
}

# as_subproject PROGRAM TARGET
as_subproject() {
	cmake -S "$top_srcdir/tests/pool/parent" -B parent \
		-DPROGRAM="$top_srcdir/tests/pool/$1" -DTARGETS="$2" &&
		MAKEFLAGS='' cmake --build parent && parent/program
}

check 'lib/*.c builds with no configure step' builds_alone
check 'it needs only memcpy, memmove and memset' needs_only_mem_calls
check 'it serves the default calls' passes core-default.c all.o
check 'so does the single tlsf.c' builds_as_one_file
check 'an inline call may be made through a pointer' takes_addresses
check 'lib/ has no private header at its top' shows_only_public_headers
if command -v cmake >/dev/null; then
	check 'CMake builds it as a subproject' \
		as_subproject core-default.c tlsf::tlsf
	check "with Conte's interface too" as_subproject consumer/conte.c tlsf::conte
	check "and the FreeRTOS port, for the kernel's simulator" \
		as_subproject ../firmware/host/simulator.c tlsf::freertos
else
	skip 'CMake builds it as a subproject' 'no cmake'
fi

name='the size classes at 32 bits'
if { "${cc[@]}" -m32 -xc - <<<'#include <stdio.h>
int main(void) { return 0; }' && ./a.out; } 2>/dev/null; then
	check "$name" passes classes.c -m32 -O2
else
	skip "$name" 'no 32-bit C library'
fi
tap_done
