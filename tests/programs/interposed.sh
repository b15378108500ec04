# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Runs a command with the preload and without it. Source this instead of tap.sh.

# shellcheck source=../support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

preload=${top_builddir:?}/preload/.libs/libtlsf-preload.so
cd "$scratch" || exit

# served PROCESS BYTES: our heap held at least so much for one of that name.
served() {
	awk -v name="$1[" -v least="$2" '
		$1 == "tlsf:" && index($2, name) == 1 &&
		sub(/^peak=/, "", $3) && $3 + 0 >= least { found = 1 }
		END { exit !found }' stats && return
	echo "no $1 had $2 bytes from the preload:"
	cat stats
	return 1
}

# record FILE COMMAND...
record() {
	"${@:2}" >"$1" 2>&1 </dev/null && [ -s "$1" ] && return
	echo "the $1 run failed or printed nothing:"
	tail -n 20 "$1"
	return 1
}

# same_output PROCESS BYTES COMMAND...: and PROCESS was served BYTES.
same_output() {
	: >stats
	record plain "${@:3}" &&
		LD_PRELOAD=$preload TLSF_STATS=$scratch/stats \
			record preloaded "${@:3}" &&
		cmp plain preloaded && served "$1" "$2"
}
