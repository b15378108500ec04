# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Every way of linking libtlsf-malloc takes it in, and takes in nothing else.
# shellcheck source=linked.sh
. "${top_srcdir:?}/tests/linked/linked.sh"

shared=$libdir/libtlsf-malloc.so.0
preload=$libdir/libtlsf-preload.so
lean=('-Wl,--as-needed,--gc-sections')

# defined NM-ARGUMENT...: a version would show after the name.
defined() {
	nm --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort
}

exports_like_preload() {
	diff <(defined -D "$preload") <(defined "$@")
}

# A static program has no second function of these names to pass a call to.
archive_exports_the_rest() {
	local interposed=(pthread_create thrd_create pthread_setschedparam
		sched_setscheduler pthread_setname_np prctl)

	diff <(defined -D "$preload") <({
		defined -g "$libdir/libtlsf-malloc-0.a"
		printf '%s\n' "${interposed[@]}"
	} | sort)
}

is_bound_for_good() {
	readelf -d "$shared" >dynamic && grep -w 'NOW NODELETE' dynamic &&
		grep 'SONAME.*\[libtlsf-malloc\.so\.0]' dynamic
}

# The one line needs the constructor and the destructor, and shows the block.
runs_on_tlsf() {
	prints "tlsf: [^ ]*: peak=2[0-9]{7} [^:]*" env TLSF_STATS=1 "$@"
}

# links_silent KIND ARGUMENT...
links_silent() {
	link_as "$1" "${cxx[@]}" "${lean[@]}" "${@:2}" -o silent &&
		runs_on_tlsf ./silent
}

# leaves_glibc_out KIND
leaves_glibc_out() {
	links_silent "$1" silent.o -Wl,-Map,map && grep -m1 'libc\.a(' map &&
		! grep -m1 'libc\.a(malloc\.o)' map
}

# with_linker KIND LINKER
with_linker() {
	if "${cxx[@]}" "-fuse-ld=$2" silent.o -o silent 2>/dev/null; then
		check_as "$1" "with $2" links_silent "$1" "-fuse-ld=$2" silent.o
	else
		skip "$1: with $2" "no $2"
	fi
}

has_lto() {
	"${cxx[@]}" -flto silent-lto.o -o silent
}

# beside_preload KIND: of the two allocators, only the one in use may start.
beside_preload() {
	links_silent "$1" silent.o &&
		runs_on_tlsf LD_PRELOAD="$preload" ./silent &&
		build_subject "$1" subject &&
		TLSF_RESERVE=2M LD_PRELOAD=$preload ./subject >both &&
		prints 'first=0 reserve=2 locked=[0-3]' cat both
}

beside_pools() {
	printf '%s\n' '#include <tlsf.h>' 'int settings, secret, image_text;' \
		'int main(void) { return !tlsf_malloc(1); }' |
		link_as static "${cc[@]}" "${strict[@]}" -xc - -L"$libdir" \
			-ltlsf -o pools && TLSF_CHECK=1 ./pools
}

# From a copy, since the package has to work wherever its tree is put.
with_cmake() {
	local programs=(default shared pkg-config) program

	! has_static || programs+=(static)
	cp -a "$prefix" moved &&
		cmake -S "$sources/consumer" -B consumer \
			-DCMAKE_PREFIX_PATH="$scratch/moved" &&
		cmake --build consumer || return
	for program in "${programs[@]}"; do
		runs_on_tlsf LD_LIBRARY_PATH= "consumer/$program" || return
	done
}

"${cxx[@]}" -O2 -fPIE -c "$sources/silent.cc" -o silent.o
"${cxx[@]}" -O2 -fPIE -flto -c "$sources/silent.cc" -o silent-lto.o

check_as shared "the preload's names" exports_like_preload -D "$shared"
check_as shared 'a soname, bound at once, never unloaded' is_bound_for_good
check_as archive 'no other global name' archive_exports_the_rest
check_as static 'beside libtlsf.a and like names' beside_pools
for kind in shared archive static static-pie; do
	check_as $kind 'C++ that never names malloc' links_silent $kind silent.o
done
for kind in static static-pie; do
	check_as $kind "none of glibc's malloc" leaves_glibc_out $kind
done
for kind in shared static; do
	check_as $kind 'named first, and twice' \
		links_silent $kind "${libs[@]}" silent.o
	if has_lto >/dev/null 2>&1; then
		check_as $kind '-flto' links_silent $kind -flto silent-lto.o
	else
		skip "$kind: -flto" 'no linker plug-in'
	fi
	with_linker $kind gold
	with_linker $kind lld
done
for kind in shared archive; do
	check_as $kind 'preloaded as well' beside_preload $kind
done
check_with cmake 'CMake' with_cmake
tap_done
