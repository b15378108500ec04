# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The time bound of each way into a heap on Cortex-M3, read from its image and
# held to the table in tlsf-bound(7).
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"
# shellcheck source=tests/firmware/cross.sh
. "$top_srcdir/tests/firmware/cross.sh"
# shellcheck source=tests/firmware/ways.sh
. "$firmware/ways.sh"
# shellcheck source=tests/bound/indirect.sh
. "$top_srcdir/tests/bound/indirect.sh"

# The most that a way's pair of lock functions takes in these images.
LOCKS_MOST=12

# With what follows a refusal counted on top of the longest success.
REFUSED_MOST=180

declare -A calls_of=(
	[pool]='malloc_ex free_ex'
	[hooked]='malloc_ex free_ex'
	[mini]='tlsf_mini_malloc tlsf_mini_free'
	[heap]='tlsf_heap_malloc tlsf_heap_free'
	[newlib]='malloc free'
	[picolibc]='malloc free'
	[new]='tlsf_heap_new_plain free'
	[freertos]='pvPortMalloc vPortFree'
	[lwip]='tlsf_lwip_malloc tlsf_lwip_free'
)

# The first call, misuse, and a block outside its heap's first region.
outside='tlsf_heap_start|tlsf_misuse_report|pool_losing|free_by_ops'
outside+='|tlsf_area_holding'
outside+="|$not_growing"

# bound WAY CALL LEFT_OUT
bound() {
	local hooks=(-i "@($lock_calls|$hook_calls|$heap_hook_calls)")
	local served=hooked_${2%_ex}

	[ "$1" != hooked ] ||
		hooks=(-i "$lock_calls" -p "$hook_calls=${served/malloc/alloc}")
	"${top_builddir:?}/tests/bound/longest-path" "${hooks[@]}" \
		-c '@(vTaskSuspendAll|xTaskResumeAll)' -x "@($3)?(.*)" "$2" \
		<"$scratch/listing"
}

# The line numbers of dropped code would lie over those of the code at address 0.
prove() {
	local call refused

	ldflags+=('-Wl,--no-gc-sections,--defsym=__end__=0')
	read -ra counts < <(way_counts) &&
		"$tools-objdump" -dl --no-show-raw-insn "$scratch/image" \
			>"$scratch/listing" || return
	for call in ${calls_of[$1]}; do
		refused=$(bound "$1" "$call" "$outside") &&
			((refused <= REFUSED_MOST)) &&
			row+=("$(bound "$1" "$call" "$outside|*alloc_rest")") ||
			return
	done
	echo "counted ${counts[*]}, proved ${row[*]}"
	((counts[1] <= row[-2] + LOCKS_MOST && counts[3] <= row[-1] + LOCKS_MOST))
}

# is_within_manual WAY FIGURE...
is_within_manual() {
	local stated i figures=("${@:2}")

	read -ra stated < <(grep "^$1|" "$top_srcdir/man/tlsf-bound.7" |
		cut -d'|' -f3- | tr '|' ' ')
	for i in 0 1 2 3; do
		((figures[i] > 0 && figures[i] <= stated[i])) || return
	done
}

for name in "${ways[@]}"; do
	row=()
	for level in -Os -O2; do
		way "$name" $level && prove "$name" >"$scratch/said" 2>&1
		status=$?
		check "$name, $level: no loop, and no counted call is longer" \
			test $status -eq 0
		sed 's/^/# /' "$scratch/said"
	done
	if [[ $("$tools-gcc" -dumpversion) == 12.* ]]; then
		check "$name: ${row[*]} are within the manual's figures" \
			is_within_manual "$name" "${row[@]}"
	else
		skip "$name: the manual's figures" 'they are for GCC 12'
	fi
done
tap_done
