#!/bin/bash
# SPDX-License-Identifier: MIT
# What the allocator costs on Cortex-M3, in RAM and in code.
# shellcheck source=tests/firmware/suite.sh
. "${top_srcdir:?}/tests/firmware/suite.sh"
# shellcheck source=tests/firmware/figures.sh
. "$firmware/figures.sh"

# between LEAST MOST COMMAND...
between() {
	local figure

	figure=$("${@:3}") && echo "$figure" &&
		[ "$figure" -ge "$1" ] && [ "$figure" -le "$2" ]
}

check 'an 8 KiB pool holds 240 blocks of 24 bytes' between 240 256 blocks_in_8k
check 'an 8 KiB pool holds 280 with TLSF_ALIGN=4' \
	between 280 292 blocks_in_8k -DTLSF_ALIGN=4
check 'init, malloc_ex and free_ex add at most 2 KiB of code' \
	between 256 2048 code_gained -DUSE_POOL
check 'HeapInit, uMalloc and uFree add at most 2 KiB of code' \
	between 256 2048 code_gained -DUSE_MINI
tap_done
