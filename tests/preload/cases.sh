#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: cases.sh [PATTERN [ARGUMENT]]
# Runs each case of the test program, or those whose name matches, once for
# each of its settings. Those that match what follows a "!" in it are left out.

# shellcheck source=tests/preload/launch.sh
. "${top_srcdir:?}/tests/preload/launch.sh"

passed_in_silence() {
	tail -n 5 "$scratch/out"
	echo "exit status $1"
	! messages "$scratch/err" | grep '' && [ "$1" -eq 0 ]
}

# run_case TITLE [SETTING=VALUE...] CASE [ARGUMENT]
run_case() {
	local status=0

	launch "${@:2}" >"$scratch/out" 2>"$scratch/err" || status=$?
	if [ $status -eq 77 ]; then
		skip "$1" "$(tail -n 1 "$scratch/out")"
	else
		check "$1" passed_in_silence $status
	fi
}

IFS='!' read -r wanted unwanted <<<"${1-}"

is_chosen() {
	[[ $1 =~ ${wanted:-.} ]] && ! [[ $unwanted && $1 =~ $unwanted ]]
}

"${emulator[@]}" "$CASES" --list >"$scratch/list" || exit
while IFS='|' read -r name settings like_glibc not_emulated; do
	title="${name//_/ }${settings:+ ($settings)}"
	read -ra settings <<<"$settings"
	if ! is_chosen "$name" || ! [[ $PRELOAD${ALLOCATOR-}$like_glibc ]]; then
		continue
	elif [[ ${EMULATOR-} && $not_emulated ]]; then
		skip "$title" "$not_emulated"
	else
		run_case "$title" "${settings[@]}" "$name" "${@:2}"
	fi
done <"$scratch/list"
tap_done
