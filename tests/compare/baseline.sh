#!/bin/bash
# SPDX-License-Identifier: MIT
# The baseline is named for the allocator that the command really links.
# shellcheck disable=SC2016 # Commands are expanded by the shell that runs them.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

# Only the name is jemalloc's.
cp forward.so libjemalloc.so.2
compile -c -o subject.o "$sources/subject.c"
compile -o linked subject.o -Wl,--no-as-needed "$PWD/libjemalloc.so.2"
compile -o unknown subject.o -Wl,--no-as-needed "$PWD/forward.so"
ln -s "$subject" alias

never_says_glibc() {
	compare --runs 3 ./linked touch >table || return
	cat table
	grep -q '^wall time  *jemalloc ' table &&
		tail -n 1 table | grep jemalloc && ! grep glibc table
}

# are_named NAMES ARGUMENT...
are_named() {
	reports "[.contenders[].name] == $1" "${@:2}"
}

check "a program that links jemalloc is compared with jemalloc" never_says_glibc
check "an unknown allocator goes by its file" \
	are_named '["forward.so", "tlsf"]' ./unknown touch
check "a mixture is called one" \
	are_named '["glibc+jemalloc", "tlsf"]' sh -c './linked touch; true'
check "a namesake is told apart" \
	are_named '["linked forward.so", "tlsf", "forward.so"]' \
	--with ./forward.so ./unknown touch
check "--with glibc then really is glibc" \
	reports '.contenders[2] | .name == "glibc" and .library == "libc.so.6" and
		.programs == ["linked"]' --with glibc ./linked touch
check "and otherwise adds nothing" \
	are_named '["glibc", "tlsf", "forward.so"]' \
	--with glibc --with ./forward.so "$subject" touch
check "a program goes by the name of its link" \
	reports '.contenders[0].programs == ["alias"]' "$PWD/alias" touch
tap_done
