# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The time bound of the preload, read from the binary and held to tlsf-bound(7).
# With V=1 it also prints what each function and loop adds to each figure.
# shellcheck source=tests/preload/launch.sh
. "${top_srcdir:?}/tests/preload/launch.sh"

here=$top_srcdir/tests/bound
preload=$top_srcdir/preload
manual=$top_srcdir/man/tlsf-bound.7
loop_bound=${top_builddir:?}/tests/bound/loop-bound
CASES=$scratch/cases

# For each row of the manual's table, the figure and the MiB of preload.rules.
declare -A figures=(
	['Cached']='cached 1'
	['Up to 1 MiB']='any 1'
	['1 to 32 MiB']='any 32'
	['1 MiB to 1 GiB']='any 1024'
	['First calls']='first 1'
	['Last try']='last 1'
)

# Some constants are private to a .c file. Two that differ are an error.
build_rules() {
	grep -hE '^#define [A-Z_]+ [0-9]+$' "$preload"/checked.c \
		"$preload"/{blocks,pages,thread}/*.c >constants.h &&
		awk -f "$here/rules.awk" "$here/preload.rules" >rules.c &&
		gcc -Werror -D_GNU_SOURCE -DTLSF_LINUX -I"$top_srcdir/lib" \
			-I"$preload" -include os/breach.h \
			-include pages/summary.h -include blocks/area.h \
			-include blocks/user.h -include thread/cache.h \
			-include constants.h rules.c -o print-rules
}

# Only the cases that step, which build much sooner than all.
build_cases() {
	gcc -O1 -D_GNU_SOURCE -I"$top_srcdir/lib" -fno-builtin -pthread \
		"$top_srcdir"/tests/preload/{blocks,bound,bystander,main}.c \
		"$top_srcdir"/tests/preload/{process,step,traffic}.c \
		"$here/meter.c" -Wl,-z,now -o "$CASES"
}

trace_cases() {
	local name settings

	while IFS='|' read -r name settings _; do
		read -ra settings <<<"$settings"
		[[ $name == *within_the_bound ]] || continue
		launch "${settings[@]}" TLSF_BREACH=abort "$name" trace \
			>>traces && continue
		echo "$name failed:"
		tail -c 240 traces
		return 1
	done < <("$CASES" --list)
}

# analyse ROW CALL THREADS: leaves the bound and the longest real call in found.
analyse() {
	local figure function=$2

	read -ra figure <<<"${figures[$1]}"
	sed -n "s/^$1|$2|$3|//p" traces >calls
	./print-rules "${figure[@]}" "$3" >rules &&
		"$loop_bound" -t calls rules "$function" <preload.s >found ||
		return
	[[ ${V-} != 1 ]] ||
		"$loop_bound" -v rules "$function" <preload.s >details
}

# is_near FOUND STATED
is_near() {
	local stated=${2//,/}

	[[ $1 == 0 && $stated == '\-' ]] ||
		{ [[ $stated == +([0-9]) ]] &&
			(($1 <= stated && 2 * $1 >= stated)); }
}

# suggest FOUND: a figure for the manual, with a tenth to spare and two digits.
suggest() {
	local number=$(($1 + $1 / 10)) unit=1

	while ((number / unit >= 100)); do
		unit=$((unit * 10))
	done
	sed -E 's/^0$/\\-/; :a; s/([0-9])([0-9]{3})(,|$)/\1,\2\3/; ta' \
		<<<$(((number + unit - 1) / unit * unit))
}

# row_is_stated ROW CALL STATED STATED STATED FOUND FOUND FOUND
row_is_stated() {
	is_near "$6" "$3" && is_near "$7" "$4" && is_near "$8" "$5" && return
	echo "The row in man/tlsf-bound.7 should now read:"
	echo "$1|$2|$(suggest "$6")|$(suggest "$7")|$(suggest "$8")"
	return 1
}

# test_row ROW CALL ALONE THREADS STEPPED
test_row() {
	local name="preload, ${1,}: $2" bounds=() longest=0 bound steps threads

	for threads in 0 1; do
		rm -f found details
		check "$name is bounded, as stepped (threads=$threads)" \
			analyse "$1" "$2" $threads
		read -r bound steps 2>/dev/null <found || return
		[[ ! -e details ]] || sed 's/^/# /' details
		bounds+=("$bound")
		longest=$((steps > longest ? steps : longest))
	done
	echo "# $name: ${bounds[0]}, threads ${bounds[1]}, stepped $longest"
	if [[ $compiler == *' 12.'* ]]; then
		check "$name is as the manual says" \
			row_is_stated "$@" "${bounds[@]}" "$longest"
	else
		skip "$name is as the manual says" 'that is for GCC 12'
	fi
}

compiler=$(readelf -p .comment "$PRELOAD") || exit
if [[ $(uname -m) != x86_64 || $compiler == *clang* ||
	${CFLAGS-} != '-g -O2' ]]; then
	echo '1..0 # SKIP the rules are for x86-64, GCC and the default CFLAGS'
	exit
fi
cd "$scratch" || exit
objdump -dl --inlines --no-show-raw-insn "$PRELOAD" >preload.s &&
	build_rules && build_cases || exit

check 'preload: no function has more loops than its rules stand for' \
	awk -f "$here/census.awk" "$here/preload.rules" "$preload"/*.[ch] \
	"$preload"/*/*.[ch] "$top_srcdir"/lib/core/*.h
check 'preload: real calls make no breach' trace_cases
mapfile -t rows < <(sed '1,/^.SH THE PRELOAD/d' "$manual" |
	grep -E '^[^|]+\|(malloc|free)\|')
check 'preload: the manual has its table' test "${#rows[@]}" -ge ${#figures[@]}
for row in "${rows[@]}"; do
	IFS='|' read -ra fields <<<"$row"
	test_row "${fields[@]}"
done
tap_done
