#!/bin/bash
# SPDX-License-Identifier: MIT
# `make bench-pool [PEERS='a.so b.so'] [ONLY='traces calls scale growth ways']`
# PEERS are other TLSFs, as tlsf-trace(1) describes them.
set -eu -o pipefail
: "${top_builddir:?run this through make bench-pool}"

here=$(dirname "$0")
# shellcheck source=../choose.sh
. "$here/../choose.sh"
# shellcheck source=../workloads/programs.sh
. "$here/../workloads/programs.sh"
choose traces calls scale growth ways

# Long runs, and short ones in which the heap mostly grows.
recorded=(python perl g++ git sqlite lua jq z3
	python-start perl-start g++-start jq-start)

prepare_python-start() {
	command=(python3 -s -c 'import argparse, json')
}

prepare_perl-start() {
	command=(perl -e 'use Getopt::Long; use POSIX')
}

prepare_g++-start() {
	echo '#include <cstdio>' >start.cc
	command=(g++ -fsyntax-only start.cc)
}

prepare_jq-start() {
	command=(jq -n 1)
}

# record NAME: leaves the trace in $scratch/NAME.
record() (
	mkdir "$scratch/$1.d"
	cd "$scratch/$1.d"
	{
		"prepare_$1" && "$top_builddir/bench/tlsf-trace" record \
			-o "../$1" -- "${command[@]}"
	} </dev/null >/dev/null 2>log && exit
	cat log >&2
	echo "Could not record $1." >&2
	exit 1
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cat <<END
Times are medians of interleaved replays, less the replay loop. "lead" is the
better peer's figure over ours, so above 1 we are ahead. Means are geometric.
"-" marks what a contender cannot do. A peer's locked calls are its plain ones
under a pthread mutex.
END
for part in "${chosen[@]}"; do
	traces=()
	if [ "$part" = ways ]; then
		"$top_builddir/bench/pool-ways"
		continue
	fi
	if [ "$part" = traces ]; then
		for name in "${recorded[@]}"; do
			record "$name"
			traces+=("$scratch/$name")
		done
	fi
	"$top_builddir/bench/pool-bench" "$part" "${peers[@]}" -- "${traces[@]}"
done
