#!/bin/bash
# SPDX-License-Identifier: MIT
# What the preload exports, what it needs, and how it is linked.

# shellcheck source=tests/preload/launch.sh
. "${top_srcdir:?}/tests/preload/launch.sh"

exports=(malloc free calloc realloc posix_memalign aligned_alloc memalign valloc
	pvalloc malloc_usable_size free_sized free_aligned_sized cfree mallopt
	malloc_trim mallinfo mallinfo2 malloc_info malloc_stats
	__libc_{malloc,free,calloc,realloc,memalign,valloc,pvalloc}
	__libc_{mallopt,mallinfo} tlsf_reserve tlsf_set_breach_hook tlsf_usage
	tlsf_thread_reserve pthread_create thrd_create pthread_setschedparam
	sched_setscheduler pthread_setname_np prctl)

# A version would show after the name, and would interpose nothing.
exports_the_list() {
	diff <(printf '%s\n' "${exports[@]}" | sort) \
		<(nm -D --defined-only "$PRELOAD" | awk '{ print $3 }' | sort)
}
check "it exports the allocator's names, unversioned, and no others" \
	exports_the_list

dynamic=$(readelf -dW "$PRELOAD") || exit
imports=$(nm -D --undefined-only "$PRELOAD") || exit

needs_only_libc() {
	grep 'NEEDED.*\[libc\.so' <<<"$dynamic" &&
		! grep NEEDED <<<"$dynamic" | grep -vE '\[(libc\.so|ld-linux)'
}
check "it needs only libc" needs_only_libc
check "it is bound at load time" grep -w NOW <<<"$dynamic"

# lacks NAME...
lacks() {
	! grep -wFf <(printf '%s\n' "$@") <<<"$imports"
}
check "its thread-local data is initial-exec" lacks __tls_get_addr \
	___tls_get_addr
check "it loads no library" lacks dlopen dlmopen

reads_securely() {
	lacks getenv && grep -w secure_getenv <<<"$imports"
}
check "it reads its settings with secure_getenv" reads_securely

loads_late() {
	local library=$PRELOAD

	PRELOAD='' launch load_and_unload "$library"
}
check "dlopen works, and dlclose leaves it loaded" loads_late

notices_glibc() {
	! ALLOCATOR=libtlsf-preload PRELOAD='' launch hello >"$scratch/out" &&
		grep malloc_comes_from "$scratch/out"
}
check "a case fails when the preload is not in effect" notices_glibc

tap_done
