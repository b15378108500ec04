# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Usage: bound.sh x86-64 COMPILER | cortex-m3
# The time bound of a plain pool, read from the binary. See tlsf-bound(7).
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"
# shellcheck source=tests/firmware/cross.sh
. "$top_srcdir/tests/firmware/cross.sh"
# shellcheck source=tests/firmware/figures.sh
. "$firmware/figures.sh"

# shellcheck source=tests/bound/indirect.sh
. "$top_srcdir/tests/bound/indirect.sh"

here=$top_srcdir/tests/bound
longest_path=${top_builddir:?}/tests/bound/longest-path
calls=(malloc_ex free_ex memalign_ex)
cold=tlsf_misuse_report
unset TLSF_CHECK

# disassemble BINARY LISTING
disassemble() {
	"$objdump" -dl --no-show-raw-insn "$1" >"$2"
}

# These two leave samples.s, library.s, and the worst seen in counts.

build_x86_64() {
	# What lib/local.mk adds to the default CFLAGS.
	local flags=(-O2 -g -D_GNU_SOURCE -DTLSF_LINUX -I"$lib" -fPIC
		-fvisibility=hidden -fno-semantic-interposition -fno-plt
		-fno-tree-slp-vectorize -pthread)

	"$compiler" "${flags[@]}" "$here/samples.c" -o samples &&
		disassemble samples samples.s &&
		"$compiler" "${flags[@]}" -shared -Wl,-Bsymbolic-functions \
			"$lib"/*.c "$lib"/linux/{,*/}*.c -o library.so &&
		disassemble library.so library.s &&
		"$compiler" -O2 -D_GNU_SOURCE -I"$lib" "$here/steps.c" \
			"$PWD/library.so" -o steps &&
		./steps >counts
}

worst_in_column() {
	cut -d' ' -f"$1" | sort -n | tail -n 1
}

# The line numbers of dropped code would lie over those of the code at address 0.
build_cortex_m3() {
	local plain aligned outer inner

	plain=$(worst_instructions) && target cortex-m3 &&
		ldflags+=('-Wl,--no-gc-sections') &&
		image "$here/samples.c" && disassemble image samples.s &&
		image -Dmalloc_ex=malloc_aligned "$firmware/count.c" \
			"$here/aligned.c" && disassemble image library.s &&
		aligned=$(emulate | worst_in_column 3) &&
		outer=$(bound malloc_aligned) && inner=$(bound memalign_ex) &&
		echo "$(worst_in_column 3 <<<"$plain")" \
			"$(worst_in_column 4 <<<"$plain")" \
			$((aligned - (outer - inner))) >counts
}

bound() {
	"$longest_path" -c "$cold" -i "$hook_calls" "$1" <library.s
}

# finds LEAST MOST ARGUMENT...
finds() {
	local length

	length=$("$longest_path" "${@:3}" <samples.s) && echo "$length" &&
		((length >= $1 && length <= $2))
}

# rejects REASON ARGUMENT...
rejects() {
	! "$longest_path" "${@:2}" <samples.s 2>complaint &&
		grep -E ": $1 in " complaint
}

test_the_reader() {
	local indirect='unknown indirect jump'

	check "$name: counts a straight line" finds 101 101 straight
	check "$name: takes the longer branches" finds 305 320 branching
	check "$name: adds calls and tail calls" finds 306 315 calling
	check "$name: rejects a loop" rejects loop looping
	check "$name: rejects a loop in a callee" rejects loop calling_loop
	check "$name: rejects a loop past a tail call" \
		rejects loop tail_calling_loop
	check "$name: rejects recursion" rejects loop recursing
	check "$name: does not enter a cold function" \
		finds 3 10 -c looping calling_loop
	check "$name: leaves out the paths through a function" \
		rejects 'every path is left out' -x straight calling
	check "$name: rejects a loop round a cold function" \
		rejects loop -c looping looping_round_call
	check "$name: rejects an indirect call" \
		rejects "$indirect" -i "$hook_calls" calling_pointer
	check "$name: follows an indirect call where it is told to" \
		finds 102 110 -p '*=straight' calling_pointer
	check "$name: rejects an indirect tail call" \
		rejects "$indirect" -i "$hook_calls" tail_calling_pointer
	check "$name: rejects a string instruction or a jump table" \
		rejects "(loop|$indirect)" disguised
}

# within_record CALL LONGEST RECORDED: shows the path if it has grown.
within_record() {
	[ "$2" -le "$3" ] && return
	"$longest_path" -v -c "$cold" -i "$hook_calls" "$1" <library.s
	return 1
}

# test_call CALL MEASURED RECORDED
test_call() {
	local longest

	check "$name: $1 has no loop" bound "$1"
	longest=$(bound "$1" 2>/dev/null) || return
	echo "# $name: $1 takes at most $longest instructions"
	check "$name: the most counted in $1, $2, is within that" \
		test "$2" -gt 0 -a "$2" -le "$longest"
	if [ -n "$3" ]; then
		check "$name: $1 is within the recorded $3" \
			within_record "$1" "$longest" "$3"
	else
		skip "$name: $1 is within the record" 'none for this compiler'
	fi
}

# A pool with a lock or growth, up to the lock's calls and short of growing.
test_hooked() {
	local call longest column=3

	for call in malloc_ex:hooked_alloc free_ex:hooked_free; do
		check "$name: ${call%:*} with hooks has no loop" \
			bound_with_hooks "${call%:*}" "${call#*:}"
		longest=$(bound_with_hooks "${call%:*}" "${call#*:}") || return
		echo "# $name: ${call%:*} with hooks takes at most $longest"
		[ -z "${recorded[column]-}" ] ||
			check "$name: that is within the recorded ${recorded[column]}" \
				test "$longest" -le "${recorded[column]}"
		((column++))
	done
}

bound_with_hooks() {
	"$longest_path" -c "$cold" -x "@($not_growing|tlsf_refuse_foreign)?(.*)" -i "$lock_calls" \
		-p "$hook_calls=$2" "$1" <library.s
}

cd "$scratch" || exit
case $1 in
x86-64) compiler=$2 objdump=objdump ;;
cortex-m3) compiler=arm-none-eabi-gcc objdump=arm-none-eabi-objdump ;;
esac
if [[ $1 == x86-64 && $(uname -m) != x86_64 ]]; then
	echo '1..0 # SKIP single-stepping needs an x86-64 machine'
	exit
fi
major=$("$compiler" -dumpversion | cut -d. -f1) || exit
name="$1, $compiler $major"
"build_${1//-/_}" || exit
read -ra measured <counts
read -ra recorded < <(awk -v key="$1 $compiler $major" \
	'$1 " " $2 " " $3 == key { print $4, $5, $6, $7, $8 }' "$here/recorded.txt")

test_the_reader
for i in "${!calls[@]}"; do
	test_call "${calls[i]}" "${measured[i]}" "${recorded[i]-}"
done
[ "$1" != x86-64 ] || test_hooked
tap_done
