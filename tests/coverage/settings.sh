# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The preload's settings at their limits.
# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"

preload=${top_builddir:?}/preload/.libs/libtlsf-preload.so
unset "${!TLSF_@}"
cd "$scratch" || exit

# refused SETTING=VALUE MESSAGE
refused() {
	env "$1" LD_PRELOAD="$preload" true 2>err
	[ $? -eq 127 ] && grep "^tlsf: .*$2" err
}

# reports_as NAME SHOWN: the statistics go to a file named from the root.
reports_as() {
	rm -f stats
	(TLSF_STATS=$scratch/stats LD_PRELOAD=$preload exec -a "$1" sleep 0) &&
		grep -F "$2" stats
}

check 'a limit past the address space is refused' \
	refused TLSF_LIMIT=9000000T 'fits in memory'
check 'a file name longer than any path is refused' \
	refused "TLSF_STATS=$(printf '%05000d' 7)" 'too long'
check 'a name with a line break stays on its line' \
	reports_as $'two\nlines' 'two?lines'
tap_done
