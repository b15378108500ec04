# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # The scripts that source this use them.
# Which seeds to run, with which program and which preload.

mix=${top_builddir:?}/bench/mixes/mix
preload=${PRELOAD:-$top_builddir/preload/.libs/libtlsf-preload.so}
preload=$(realpath -e -- "$preload")

# Sets $seeds from the numbers and ranges in $SEEDS.
choose_seeds() {
	local words word first last seed

	seeds=()
	IFS=', ' read -ra words <<<"${SEEDS:-1-200}"
	for word in "${words[@]}"; do
		first=${word%%-*} last=${word#*-}
		if [[ ! $word =~ ^[0-9]{1,9}(-[0-9]{1,9})?$ ]] ||
			((10#$first > 10#$last)); then
			echo "SEEDS takes numbers and ranges such as" \
				"'7 20-30', not '$word'" >&2
			exit 2
		fi
		for ((seed = 10#$first; seed <= 10#$last; seed++)); do
			seeds+=("$seed")
		done
	done
}

# figure NAME TEXT: the last number that TEXT gives for NAME.
figure() {
	grep -oP "\\b$1=\\K\\d+" <<<"$2" | tail -n 1
}
