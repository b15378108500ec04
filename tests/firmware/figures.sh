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
