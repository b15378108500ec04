#!/bin/bash
# SPDX-License-Identifier: MIT
# make bench-firmware [HEAP_4=path/to/heap_4.c]
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"
# shellcheck source=tests/firmware/cross.sh
. "$top_srcdir/tests/firmware/cross.sh"
# shellcheck source=tests/firmware/figures.sh
. "$firmware/figures.sh"
# shellcheck source=tests/firmware/ways.sh
. "$firmware/ways.sh"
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

printf '\n%-16s%-30s%s\n' '' -Os -O2
printf '%-14s' ''
printf '%11s%11s%8s' allocate free flash allocate free flash
for name in "${ways[@]}" regions ${HEAP_4:+heap_4} \
	stock-{nano,newlib,picolibc}; do
	printf '\n%-14s' "$name"
	for level in -Os -O2; do
		way "$name" $level
		read -ra counts < <(way_counts)
		printf '%6d%5d%6d%5d%8d' "${counts[@]:?}" "$(way_flash)"
	done
done
echo
