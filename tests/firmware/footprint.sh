#!/bin/bash
# SPDX-License-Identifier: MIT
# What the allocator costs on Cortex-M3, in RAM and in code.
# shellcheck source=tests/firmware/suite.sh
. "${top_srcdir:?}/tests/firmware/suite.sh"
# shellcheck source=tests/firmware/figures.sh
. "$firmware/figures.sh"
# shellcheck source=tests/firmware/ways.sh
. "$firmware/ways.sh"

# between LEAST MOST COMMAND...
between() {
	local figure

	figure=$("${@:3}") && echo "$figure" &&
		[ "$figure" -ge "$1" ] && [ "$figure" -le "$2" ]
}

flash_of() {
	way "$1" -Os && way_flash
}

# small_frames FLAG: removing an area is exempt, as it may copy the table.
small_frames() {
	target cortex-m3 "$1" -fstack-usage
	library && grep -q malloc_ex "$objects/pool_calls.su" &&
		awk '$2 > 256 && $1 !~ /pool_area_remove/ { print; over = 1 }
		     END { exit over }' FS='\t' "$objects"/*.su
}

check 'an 8 KiB pool holds 240 blocks of 24 bytes' between 240 256 blocks_in_8k
check 'an 8 KiB pool holds 280 with TLSF_ALIGN=4' \
	between 280 292 blocks_in_8k -DTLSF_ALIGN=4
for name in pool mini; do
	check "$name: starting, allocating and freeing add at most 2 KiB of code" \
		between 256 2048 flash_of $name
done
for pair in newlib:stock-nano picolibc:stock-picolibc; do
	check "${pair%:*}: the port takes at most 2 KiB more than the library's own" \
		between 256 $(($(flash_of "${pair#*:}") + 2048)) flash_of "${pair%:*}"
done
for level in -O0 -Og -Os -O2; do
	check "no function needs over 256 bytes of stack at $level" \
		small_frames $level
done
tap_done
