#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-bound, on stand-ins for the allocator whose bound or flaw is known.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

tool=${top_builddir:?}/bench/tlsf-bound
stand_in=$top_srcdir/tests/bound/stand-in.c
library=(-shared -fPIC)
unset OBJDUMP

# build FILE FLAG...
build() {
	"$gcc" -O2 -fno-builtin -fstack-protector-strong "${@:2}" "$stand_in" \
		-o "$1"
}

# ends_with STATUS PATTERN ARGUMENT...: PATTERN is for the standard error.
ends_with() {
	"$tool" "${@:3}" >rows 2>complaint
	local status=$?

	cat rows complaint
	((status == $1)) && if [[ $2 ]]; then
		grep -qE -- "$2" complaint
	else
		[[ ! -s complaint ]]
	fi
}

# row_is CALL LEAST MOST LIMIT
row_is() {
	local longest limit

	read -r _ longest limit < <(grep "^$1 " rows) &&
		((longest >= $2 && longest <= $3 && limit == $4))
}

# proves FLAG...
proves() {
	build file "$@" && ends_with 0 '' file &&
		row_is malloc 300 380 600 && row_is calloc 601 780 1000 &&
		row_is free_sized 2 4 600 && grep -q '^pvalloc  *absent' rows
}

# accepts SAMPLE LEAST MOST FLAG...
accepts() {
	build file "${library[@]}" -DFLAW="$1" "${@:4}" &&
		ends_with 0 '' file && row_is free "$2" "$3" 600
}

# rejects SAMPLE PATTERN FLAG...: the other calls must still get their rows.
rejects() {
	build file "${library[@]}" -DFLAW="$1" "${@:3}" &&
		ends_with 1 "^tlsf-bound: free: $2" file &&
		row_is calloc 601 780 1000
}

names_the_callers() {
	rejects looping 'loop in' && grep 'reached from free at' complaint
}

prints_the_path() {
	build file -g "${library[@]}" && ends_with 0 '' -v malloc file &&
		row_is malloc "$(grep -c 'stand-in\.c:' rows)" \
			"$(grep -cE '^ *[0-9a-f]+  ' rows)" 600
}

test_forms() {
	local plt form

	for plt in -fplt -fno-plt; do
		check "$machine: proves a library, $plt" \
			proves "${library[@]}" $plt
		for form in -static -static-pie -pie; do
			check "$machine: proves a program, $form $plt" \
				proves -fPIC $form $plt program.c
		done
		check "$machine: rejects a call of libc, $plt" \
			rejects calling_libc 'indirect jump to memset' $plt
	done
	check "$machine: proves a program whose names are all local" \
		proves "${library[@]}" -Wl,--version-script=local.map
	check "$machine: prints a path" prints_the_path
}

test_flaws() {
	check "$machine: rejects a loop, and says how it is reached" \
		names_the_callers
	check "$machine: rejects recursion" rejects recursing 'loop in recursing'
	check "$machine: rejects a repeating instruction" \
		rejects repeating 'loop in repeating'
	check "$machine: rejects a system call" \
		rejects calling_kernel 'system call in calling_kernel'
	check "$machine: rejects an indirect call" \
		rejects calling_pointer 'indirect jump in calling_pointer'
	check "$machine: rejects an indirect tail call" \
		rejects tail_calling_pointer 'indirect jump in tail_calling'
	check "$machine: rejects a path over the limit" \
		rejects too_long '6[0-2][0-9] instructions are over the limit'
	check "$machine: rejects a call that has no path left" \
		rejects always_outgrown 'every path is left out'
	check "$machine: does not read past a call that cannot return" \
		accepts looping_past_no_return 3 20
}

test_x86_64() {
	check "$machine: accepts an exchange" accepts exchanging 3 20
	check "$machine: proves code with branch protection" \
		proves "${library[@]}" -fcf-protection -Wl,-z,ibtplt
}

test_aarch64() {
	check "$machine: accepts an exchange in one instruction" \
		accepts exchanging 3 20 -march=armv8.1-a
	check "$machine: rejects an LL/SC retry loop" \
		rejects exchanging 'loop in exchanging' -mno-outline-atomics
	check "$machine: rejects outline atomics" \
		rejects exchanging 'loop in __aarch64_swp' -moutline-atomics
	check "$machine: follows each kind of branch" accepts branching 505 520
	check "$machine: rejects a return through another register" \
		rejects returning_elsewhere 'indirect jump in'
	check "$machine: knows a signed return" accepts returning_signed 3 20
	check "$machine: rejects a signed call" \
		rejects calling_signed 'indirect jump in'
	check "$machine: rejects a signed jump" \
		rejects jumping_signed 'indirect jump in'
	check "$machine: proves code with branch protection" proves \
		"${library[@]}" -march=armv8.3-a -mbranch-protection=standard
}

# with_objdump PROGRAM PATTERN
with_objdump() {
	OBJDUMP=$1 ends_with 2 "$2" good
}

takes_any_name() {
	local name

	for name in '-d' '@x' 'a b;c:1 >d'; do
		cp good "./$name" && ends_with 0 '' -- "$name" || return
	done
}

make_bad_files() {
	echo 'int main(void) { return 0; }' >empty.c
	build good "${library[@]}" && build object -c &&
		build stripped "${library[@]}" -s &&
		build no-locals "${library[@]}" -Wl,-x &&
		build linked.so "${library[@]}" -Wl,-soname,libtlsf-malloc.so.0 &&
		"$gcc" empty.c -s -Wl,--no-as-needed linked.so -o linked &&
		"$gcc" empty.c -static -o glibc &&
		head -c 1000 good >short && cp good sparc &&
		printf '\53' | dd of=sparc bs=1 seek=18 conv=notrunc status=none
}

test_trouble() {
	check 'the bad files are made' make_bad_files
	check 'no such file' ends_with 2 'missing: No such file' missing
	check 'a text file' ends_with 2 'not an ELF file' program.c
	check 'a folder' ends_with 2 'not an ELF file' .
	check 'a file cut short' ends_with 2 'damaged or cut short' short
	check 'another machine' ends_with 2 'another machine' sparc
	check 'an object file' ends_with 2 'not a linked program' object
	check 'a stripped file' ends_with 2 'is stripped;' stripped
	check 'no local symbols' ends_with 2 'of its local symbols' no-locals
	check 'another allocator' ends_with 2 'does not contain this' glibc
	check 'a program that needs the library' \
		ends_with 2 'libtlsf-malloc.so.0; run tlsf-bound on that' linked
	check 'no objdump' with_objdump ./missing 'cannot run ./missing'
	check 'an objdump that fails' with_objdump false 'could not disassemble'
	check 'an objdump that is silent' with_objdump true 'printed no code'
	check 'a name is not taken for options or commands' takes_any_name
	check 'no file' ends_with 2 'name one file'
	check 'an unknown call' ends_with 2 "not 'new'" -v new good
	check '--help' grep -q '^Usage: tlsf-bound' <("$tool" --help)
	check '--version' grep -q '^tlsf-bound (libtlsf) ' <("$tool" --version)
}

cd "$scratch" || exit
echo '{ local: *; };' >local.map

# The program has functions of its own by the allocator's names, and they loop.
cat >program.c <<'END'
#define OWN static __attribute__((used)) void
OWN free_sized(void) { for (;;); }
OWN serve(void) { for (;;); }
int main(void) { return 0; }
END

for machine in x86_64 aarch64; do
	gcc=$machine-linux-gnu-gcc
	if ! command -v $gcc >/dev/null; then
		skip "$machine: the stand-ins" "no $gcc"
		continue
	fi
	test_forms
	test_flaws
	"test_$machine"
	[[ $machine != "$(uname -m)" ]] || test_trouble
done
tap_done
