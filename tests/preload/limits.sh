# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The preload's settings at their limits.
# shellcheck source=tests/support/tap.sh
. "${top_srcdir:?}/tests/support/tap.sh"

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

# run_built_in TEXT: a program with TEXT as its tlsf_settings.
run_built_in() {
	printf '%s\n' '#include <stdlib.h>' \
		"const char tlsf_settings[] = \"$1\";" \
		'int main(void) { return !malloc(20 << 20); }' |
		$CC -xc -fno-builtin -rdynamic -o program - || return 2
	timeout 3 env LD_PRELOAD="$preload" ./program 2>err
}

# limits TEXT: the program is refused its block.
limits() {
	run_built_in "$@"
	[ $? -eq 1 ] && [ ! -s err ]
}

# not_understood TEXT WHERE
not_understood() {
	run_built_in "$1"
	[ $? -eq 127 ] && grep -F "not understood at \"$2" err
}

# The program answers for the kernel that it is setuid or setcap.
names_ignored_settings() {
	printf '%s\n' '#include <stdlib.h>' '#include <sys/auxv.h>' \
		'unsigned long __getauxval(unsigned long);' \
		'unsigned long getauxval(unsigned long type)' \
		'{ return __getauxval(type) | (type == AT_SECURE); }' \
		'int main(void) { return !malloc(1); }' |
		$CC -xc -fno-builtin -rdynamic -o secure - || return
	TLSF_PLAIN=1 TLSF_LIMIT=' ' TLSF_PLAINER=1 LD_PRELOAD=$preload ./secure 2>err
	[ "$(cut -d' ' -f2-4 err)" = 'TLSF_PLAIN is ignored' ]
}

# on_reserve SETTING=VALUE...
on_reserve() {
	env TLSF_RESERVE=4M "$@" LD_PRELOAD="$preload" sleep 0
}

reports_to_a_pipe() {
	on_reserve TLSF_STATS=/dev/stdout TLSF_BREACH=count | grep breaches=0
}

says_unwritable() {
	on_reserve TLSF_STATS=missing/stats 2>&1 | grep 'stats: No such file'
}

# chosen_as NAME: TLSF_ONLY=NAME gives a sleep that calls itself "nap" a reserve.
chosen_as() {
	(TLSF_ONLY=$1 TLSF_RESERVE=64M TLSF_STATS=1 LD_PRELOAD=$preload \
		exec -a nap sleep 0) 2>&1 | grep -E 'mapped=[0-9]{8}'
}

says_folder_is_gone() (
	mkdir gone && cd gone && rmdir ../gone &&
		on_reserve TLSF_STATS=stats 2>&1 | grep 'stats: No such file'
)

check 'a program is chosen by the name that it was given' chosen_as nap
check 'or by that of its file' chosen_as sleep
check 'statistics cannot go to a folder that is gone' says_folder_is_gone
check 'ignored settings are named, but not blank ones' names_ignored_settings
check 'inside a reserve, statistics may go to a pipe' reports_to_a_pipe
check 'or be unwritable' says_unwritable
for text in TLSF_LIMIT=8M ' TLSF_LIMIT = 8 M ' 'TLSF_STATS=,TLSF_LIMIT=8M,' \
	'TLSF_ONLY=MY_TLSF_TOOL,program TLSF_LIMIT=8M'; do
	check "built in: '$text'" limits "$text"
done
check 'built in: a blank value is none' run_built_in 'TLSF_LIMIT= TLSF_PLAIN=1'
check 'built in: an unknown name is refused' \
	not_understood 'TLSF_PLAIN=1 TLSF_LIMITS=8M' TLSF_LIMITS
check 'built in: so is a name without its prefix' \
	not_understood 'TLSF_PLAIN=1 LIMIT=8M' TLSF_PLAIN
check 'built in: so is too long a text' \
	not_understood "TLSF_ONLY=$(printf '%01000d' 0)" 000
check 'a limit past the address space is refused' \
	refused TLSF_LIMIT=9000000T 'fits in memory'
check 'a file name longer than any path is refused' \
	refused "TLSF_STATS=$(printf '%05000d' 7)" 'too long'
check 'a name with a line break stays on its line' \
	reports_as $'two\nlines' 'two?lines'
check 'so does a file name with one' \
	grep 'two?lines/stats: No' <(on_reserve TLSF_STATS=$'two\nlines/stats' 2>&1)
tap_done
