# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The figures for Cortex-M3 that are exact. Sourced after cross.sh.

: "${firmware:?}" "${scratch:?}"

# Prints lines of: kind of run, calls, worst malloc_ex, worst free_ex.
worst_instructions() {
	target cortex-m3
	image "$firmware/count.c" && emulate
}

# blocks_in_8k [FLAG...]
blocks_in_8k() {
	target cortex-m3 "$@"
	image "$firmware/capacity.c" && emulate
}

flash_size() {
	target cortex-m3 -Os
	image "$firmware/footprint.c" "$@" &&
		arm-none-eabi-size "$scratch/image" | awk 'NR == 2 { print $1 + $2 }'
}

# code_gained FLAG: what the allocator adds, with the C library that it calls.
code_gained() {
	local with without

	with=$(flash_size "$1") && without=$(flash_size) &&
		echo $((with - without))
}
