# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Tests loop-bound on samples, against known answers and against single steps.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

loop_bound=${top_builddir:?}/tests/bound/loop-bound

# analyse FUNCTION RULE...: prints the bound, and the steps of a real call.
analyse() {
	printf '%s\n' "${@:2}" >rules
	./samples "$1" >calls && "$loop_bound" -t calls rules "$1" <samples.s
}

# finds SLACK FUNCTION RULE...: the bound is at most SLACK above a real call.
finds() {
	local bound steps

	read -r bound steps < <(analyse "${@:2}") && echo "$bound $steps" &&
		((steps > 0 && steps <= bound && bound <= steps + $1))
}

# gives STEPS FUNCTION RULE...
gives() {
	analyse "${@:2}" | grep -x "$1 [0-9]*"
}

# rejects COMPLAINT FUNCTION RULE...
rejects() {
	! analyse "${@:2}" 2>complaint && cat complaint &&
		grep -qF ": $1 (" complaint
}

if [[ $(uname -m) != x86_64 ]]; then
	echo '1..0 # SKIP single-stepping needs an x86-64 machine'
	exit
fi
cd "$scratch" || exit
gcc -O2 -g -D_GNU_SOURCE -no-pie -rdynamic -fno-toplevel-reorder \
	"$top_srcdir/tests/bound/loop-samples.c" -o samples &&
	objdump -dl --inlines --no-show-raw-insn samples >samples.s || exit

ten='loop counted|calling|tested_first|two_ways_in 10'
both=('loop outer 5' 'loop inner 7')

# A loop that makes no call is allowed a last test as long as a whole round.
check 'counts the rounds of a loop' gives 35 counted "$ten"
check 'multiplies by a loop in a callee' gives 382 calling "$ten"
check 'adds the test that ends a loop' gives 394 tested_first "$ten"
check 'bounds a loop with two ways in' finds 10 two_ways_in "$ten"
check 'shares rounds within a function' gives 98 nested 'nest nested 15'
check 'names an inlined loop' finds 350 outer "${both[@]}"
check 'tells loops apart by their callers' \
	finds 60 guarded 'outside rare' 'loop outer/inner 99' "${both[@]}"
check 'tells loops apart by their contents' \
	gives 382 calling 'loop calling+outer 99' 'loop calling+counted 10' \
	'loop counted 10'
check 'follows a known pointer' \
	finds 350 pointing 'pointer pointing outer' "${both[@]}"
check 'bounds recursion by its depth' \
	finds 20 recursing 'outside recursing/recursing/recursing'

check 'rejects an unknown loop' rejects 'loop in counted' counted
check 'rejects an unknown inlined loop' \
	rejects 'loop in inner' outer 'loop outer 5'
check 'rejects two loops where one is known' \
	rejects 'nested loops in nested' nested 'loop nested 15'
check 'rejects a loop on a rare path' \
	rejects 'loop in rare' guarded "${both[@]}"
check 'rejects an unknown pointer' \
	rejects 'unknown indirect jump in pointing' pointing "${both[@]}"
check 'rejects recursion' rejects 'recursion in recursing' recursing
check 'notices a real call with more rounds' \
	rejects 'too many rounds in inner' outer 'loop outer 99' 'loop inner 5'
check 'notices a real call on a path left out' \
	rejects 'a real call is outside in outer' outer 'loop outer 5' \
	'outside inner'
tap_done
