# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# Patterns for longest-path: the library's indirect calls, by source line.

# lines_of FILE TEXT
lines_of() {
	echo "${1##*/}:@($(grep -nE "$2" "${lib:?}/$1" | cut -d: -f1 | paste -sd'|'))"
}

hook_calls=$(lines_of pool_calls.c 'hooks\)->')
heap_hook_calls=$(lines_of heaps_calls.c 'hooks->ops->')

# The program's own code: a lock, and the hook that hears of a failure.
lock_calls="@($(lines_of internal/call.h 'lock->(take|release)')"
lock_calls+="|$(lines_of internal/heaps.h 'lock\.(take|release)')"
lock_calls+="|$(lines_of internal/serve.h 'hooks->failed\(')"
lock_calls+=')'

# Growing, deferred frees, and the alignment that malloc_ex() never asks for.
not_growing='tlsf_alloc_harder|tlsf_reclaim|tlsf_alloc_aligned'
