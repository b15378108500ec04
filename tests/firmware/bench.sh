#!/bin/bash
# SPDX-License-Identifier: MIT
# make bench-firmware
# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"
# shellcheck source=tests/firmware/cross.sh
. "$top_srcdir/tests/firmware/cross.sh"
# shellcheck source=tests/firmware/figures.sh
. "$firmware/figures.sh"
set -e

# row TITLE COMMAND...
row() {
	local figure

	figure=$("${@:2}")
	printf '%-62s %5d\n' "$1" "$figure"
}

echo "Cortex-M3, arm-none-eabi-gcc $(arm-none-eabi-gcc -dumpversion)"
worst_instructions | while read -r kind calls malloc free; do
	row "Instructions, worst malloc_ex of $calls $kind calls, -O2" echo "$malloc"
	row "Instructions, worst free_ex of $calls $kind calls, -O2" echo "$free"
done
row 'Blocks of 24 bytes in an 8 KiB pool' blocks_in_8k
row 'Blocks of 24 bytes in an 8 KiB pool, TLSF_ALIGN=4' \
	blocks_in_8k -DTLSF_ALIGN=4
row 'Bytes of code for init_memory_pool, malloc_ex, free_ex, -Os' \
	code_gained -DUSE_POOL
row 'Bytes of code for HeapInit, uMalloc, uFree, -Os' code_gained -DUSE_MINI
