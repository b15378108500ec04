#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: core.sh TARGET [FLAG...]
# The portable tests, on a target of cross.sh.
# shellcheck source=tests/firmware/suite.sh
. "${top_srcdir:?}/tests/firmware/suite.sh"

# Lists what lib/*.c needs from outside, bar the compiler's own helpers.
needs_only_memory_calls() {
	library && "$tools-gcc" "${cflags[@]/--specs=*/-nostdlib}" -r \
		-o "$scratch/whole.o" "$objects"/*.o -lgcc || return
	"$tools-nm" -u "$scratch/whole.o" | grep ' U ' | sed 's/.* //' \
		>"$scratch/needs"
	grep -qx memset "$scratch/needs" &&
		! grep -vxE 'mem(cpy|move|set)' "$scratch/needs"
}

# The interrupt tests prove nothing unless they can see a race.
fails_without_lock() {
	image "$firmware/interrupts.c" -DWITHOUT_LOCK &&
		! emulate >"$scratch/raced" &&
		grep '^ok 1 ' "$scratch/raced" && ! grep '^ok 2 ' "$scratch/raced"
}

# Clang has ideas of its own about which accesses need libatomic.
clang_needs_no_libatomic() {
	mkdir "$scratch/clang" && cd "$scratch/clang" &&
		clang "$@" -Os -Wall -Wextra -Werror -c "$lib"/*.c \
			-isystem "/usr/lib/picolibc/$tools/include" &&
		! "$tools-nm" -u ./*.o | grep -E '__(atomic|sync)_'
}

traps_on_double_free() {
	image "$firmware/double-free.c" && ! emulate >"$scratch/said" &&
		grep once "$scratch/said" && ! grep twice "$scratch/said"
}

target "$@"
for test in "$top_srcdir"/tests/pool/core-*.c "$firmware"/host/{mini,heap}.c \
	"$top_srcdir/tests/debug/checked.c"; do
	sources=("$test")
	[[ $test != *-random.c ]] || sources+=("$top_srcdir/tests/pool/model.c")
	suite "$*" -DARENA_SIZE=32768 "${sources[@]}"
done

if [ "$1" != powerpc ]; then
	check "$*: the library needs only memcpy, memmove and memset" \
		needs_only_memory_calls
	check "$*: a double free traps" traps_on_double_free
	suite "$*" "$firmware/interrupts.c"
	check "$*: the interrupt test fails with no lock" fails_without_lock
fi
case $1 in
cortex-m0) clang=(--target=thumbv6m-none-eabi) ;;
rv32im) clang=(--target=riscv32-none-elf -march=rv32im) ;;
esac
[ -z "${clang-}" ] || check "$*: Clang needs no libatomic either" \
	clang_needs_no_libatomic "${clang[@]}"
tap_done
