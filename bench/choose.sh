# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the benchmark scripts accept from the make command line.

if [[ ! ${RUNS:-5} =~ ^[1-9][0-9]?$ ]]; then
	echo "RUNS must be a number from 1 to 99, not '$RUNS'" >&2
	exit 2
fi

# Without -r, so that a backslash keeps a space in a path.
# shellcheck disable=SC2162
read -a peers <<<"${PEERS-}"
for index in "${!peers[@]}"; do
	peers[index]=$(realpath -s "${peers[index]/#\~\//$HOME/}")
done

# choose NAME...: sets $chosen to the names in $ONLY, or else to all of them.
choose() {
	local name

	IFS=', ' read -ra chosen <<<"${ONLY:-$*}"
	for name in "${chosen[@]}"; do
		if [[ " $* " != *" $name "* ]]; then
			echo "ONLY: there is no '$name'. Choose from: $*" >&2
			exit 2
		fi
	done
}
