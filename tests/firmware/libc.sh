#!/bin/bash
# SPDX-License-Identifier: MIT
# The ports for newlib, newlib-nano and picolibc, and the example image.
# shellcheck source=tests/firmware/suite.sh
. "${top_srcdir:?}/tests/firmware/suite.sh"

# Each library's allocator has state of these names, and grows through sbrk.
lacks_own_allocator() {
	"$tools-nm" "$scratch/image" >"$scratch/symbols" &&
		grep -q ' main$' "$scratch/symbols" &&
		! grep -E '__malloc_(av_|free_list|sbrk_)| sbrk$| _sbrk_r$' \
			"$scratch/symbols"
}

has_own_allocator_without_port() {
	image "$example/main.c" && ! lacks_own_allocator &&
		[ -s "$scratch/symbols" ]
}

# test_port LABEL TARGET [FLAG...]
test_port() {
	target "${@:2}"
	case $2 in
	newlib | nano) port=("$lib"/ports/{libc,newlib}.c) ;;
	*) port=("$lib"/ports/{libc,picolibc}.c) ;;
	esac
	suite "$1" "$firmware/libc.c" "${port[@]}"
	check "$1: the library's own allocator is absent" lacks_own_allocator
}

# Only printf allocates here, so nothing asks the archive for a name.
links_from_archive() {
	(cd "$scratch" && "$tools-gcc" "${cflags[@]}" -c "${port[@]}" &&
		"$tools-ar" rc port.a libc.o newlib.o) &&
		runs "$firmware/hello.c" -Wl,-u,malloc "$scratch/port.a" &&
		lacks_own_allocator
}

# The commands under EXAMPLES in the manual, on the source as it is installed.
example_runs() {
	MAKEFLAGS='' "${MAKE:?}" -s -C "$top_builddir" DESTDIR= \
		install-nobase_firmwareDATA firmwaredir="$scratch/installed" &&
		cd "$scratch/installed" &&
		sed '1,/^.SH EXAMPLES/d' "$top_srcdir/man/tlsf-firmware.7" |
		sed '1,/^.EX/d; /^.EE/,$d; s/\\-/-/g; s/\\e/\\/' >commands &&
		timeout 300 sh -e commands </dev/null 2>&1 | tee "$scratch/said" &&
		cp image.elf "$scratch/image" &&
		grep -q '^camera at 0x2000...., its frame at 0x2100....' \
			"$scratch/said" &&
		grep -q '^heap 1: id 1, 0x21000000 to 0x21100000' "$scratch/said" &&
		lacks_own_allocator
}

# cxx FILE_OR_FLAG...
cxx() {
	"$tools-g++" "${cflags[@]}" -std=c++17 -c -o "$scratch/new.o" \
		"$firmware/new.cc" && image "$scratch/new.o" "$@" -lstdc++
}

new_works() {
	cxx "${port[@]}" && emulate && lacks_own_allocator
}

new_needs_port() {
	cxx 2>&1 | tee "$scratch/said"
	grep -q "undefined reference to .tlsf_heap_new" "$scratch/said"
}

# alone FILE_OR_FLAG...: like image, without the library's objects.
alone() {
	"$tools-gcc" "${cflags[@]}" -o "$scratch/image" "$@" "${ldflags[@]}"
}

single_files_work() {
	alone "$firmware/libc.c" "$top_builddir"/single/tlsf{,_newlib}.c &&
		emulate && lacks_own_allocator
}

checks_from_the_start() {
	alone -DTLSF_CHECKED=1 "$firmware/overrun.c" "$lib"/*.c "${port[@]}" &&
		emulate
}

cmake_cross_compiles() {
	cmake -S "$top_srcdir/tests/pool/parent" -B "$scratch/parent" \
		-DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER="$tools-gcc" \
		-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \
		-DCMAKE_C_FLAGS="${cflags[*]}" \
		-DCMAKE_EXE_LINKER_FLAGS="${ldflags[*]}" -DTLSF_CHECKED=ON \
		-DPROGRAM="$firmware/overrun.c" -DTARGETS=tlsf::picolibc &&
		MAKEFLAGS='' cmake --build "$scratch/parent" &&
		cp "$scratch/parent/program" "$scratch/image" && emulate
}

test_port newlib newlib
suite newlib "$firmware/table.c" "${port[@]}"
check 'newlib: new (index) and delete' new_works
check 'newlib: new (index) does not link without a libc port' new_needs_port
check 'newlib: -u malloc takes the port from an archive' links_from_archive

test_port nano nano
check 'nano: from the single files' single_files_work
check 'nano: TLSF_CHECKED guards what precedes main' checks_from_the_start
check "nano: the manual's example runs" example_runs
check "nano: without the port, the library's own allocator is seen" \
	has_own_allocator_without_port
test_port 'nano with LTO' nano -Os -flto

test_port picolibc cortex-m3
suite picolibc "$firmware/table.c" "${port[@]}"
check 'picolibc: as a subproject of CMake' cmake_cross_compiles
test_port 'picolibc on Cortex-M0 with LTO' cortex-m0 -Os -flto
test_port 'picolibc on RV32' rv32imac
tap_done
