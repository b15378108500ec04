# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What <tlsf/malloc.h> declares does its job, in programs that run as root, as
# an ordinary user, and with capabilities.
# shellcheck source=linked.sh
. "${top_srcdir:?}/tests/linked/linked.sh"

settings='-DSETTINGS="TLSF_RESERVE=2 M TLSF_BREACH=abort"'
line='[^'$'\n'']*'
some='[0-9]+'
locked='locked=[1-9][0-9]*'

# quietly COMMAND...: drops the line about a lock, which the host may refuse.
quietly() {
	"$@" 2>&1 | sed '/cannot lock/d'
}

aborts() {
	"$@"
	[ "$(kill -l $?)" = ABRT ]
}

refuses() {
	local status=0

	build_subject shared bad '-DSETTINGS="TLSF_RESERV=2M"' || return
	./bad 2>said || status=$?
	[ $status = 127 ] && grep 'tlsf_settings.*TLSF_RESERV=' said
}

# from_cxx KIND
from_cxx() {
	printf '%s\n' '#include <tlsf/malloc.h>' \
		'const char tlsf_settings[] = "TLSF_STATS=1";' 'int main() {}' |
		link_as "$1" "${cxx[@]}" "${strict[@]}" -fvisibility=hidden \
			-Wl,--as-needed,--gc-sections -xc++ - -o cxx &&
		prints "tlsf: cxx$line" ./cxx
}

# as_user [SETPRIV-OPTION...] COMMAND...: as one who may lock no memory.
as_user() (
	ulimit -l 0
	[ $EUID = 0 ] || exec "$@"
	exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
)

with_ambient() {
	as_user --inh-caps=+ipc_lock --ambient-caps=+ipc_lock "$@"
}

# may_lock COMMAND...: the command is a cat that runs with CAP_IPC_LOCK.
may_lock() {
	"$@" /proc/self/status | grep 'CapEff:.*4000$'
}

can_be_user() {
	as_user env test -x "$scratch/probe"
}

has_ambient() {
	may_lock with_ambient cat
}

has_setcap() {
	setcap cap_ipc_lock+ep probe && may_lock as_user ./probe
}

# under_setcap PATTERN PROGRAM [VARIABLE=VALUE...]
under_setcap() {
	install -m 755 "$2" capable && setcap cap_ipc_lock+ep capable &&
		prints "$1" as_user env "${@:3}" ./capable
}

# preloaded RUNNER: what a program that is not linked with us says of its lock.
preloaded() {
	"$1" env TLSF_RESERVE=2M LD_PRELOAD="$libdir/libtlsf-preload.so" \
		grep VmLck /proc/self/status 2>&1
}

advises_no_setcap() {
	preloaded as_user >said && grep 'cannot lock.*ambient' said &&
		! grep setcap said
}

# check_user CONDITION KIND NAME COMMAND...
check_user() {
	if [ "$2" = shared ] || has_static; then
		check_if "$1" "$2: $3" "${@:4}"
	else
		skip "$2: $3" 'not has_static'
	fi
}

PATH=$PATH:/usr/sbin:/sbin
umask 022
cp "$(command -v cat)" probe
chmod -R go+rX "$scratch"

for kind in shared static; do
	check_as $kind 'builds' build_subject $kind $kind
	check_as $kind 'tlsf_reserve() and tlsf_usage()' ./$kind enlarge
	check_as $kind 'the breach hook' ./$kind breach
	check_as $kind 'tlsf_thread_reserve()' ./$kind pool_by_call
	check_as $kind 'TLSF_BREACH=abort' \
		aborts env TLSF_BREACH=abort ./$kind breach
	check_as $kind "the program's data is left alone" ./$kind spare_data
	check_user can_be_user $kind 'a refused lock is an error' \
		prints '' as_user ./$kind refused

	program=./$kind-set
	check_as $kind 'builds with tlsf_settings' build_subject $kind $program \
		"$settings" -fvisibility=hidden -Wl,--gc-sections
	check_as $kind 'they hold from the first call' \
		prints "first=2 reserve=2 locked=$some" quietly $program
	check_as $kind 'each of them' aborts $program breach
	check_as $kind 'the environment overrides one' \
		env TLSF_BREACH=count $program breach
	check_as $kind 'and the reserve' \
		prints "first=$some reserve=3 $line" \
		quietly env TLSF_RESERVE=3M $program
	check_as $kind 'they may be in C++' from_cxx $kind
	check_user has_setcap $kind 'they hold under setcap, and lock' \
		under_setcap "first=2 reserve=2 $locked" $program
	check_user has_setcap $kind 'an ignored variable gets one line' \
		under_setcap \
		"tlsf: TLSF_RESERVE is ignored$line.first=2 reserve=2 $locked" \
		$program TLSF_RESERVE=3M TLSF_STATS=
done
check_as shared 'TLSF_THREAD_RESERVE follows threads' \
	env TLSF_THREAD_RESERVE=control:1M ./shared pool_by_name
check_as static 'TLSF_THREAD_RESERVE gets one line' \
	prints "tlsf: $line does not follow threads$line.first=$line" \
	env TLSF_THREAD_RESERVE=control:1M ./static
check 'a misspelt setting stops the program' refuses
check_if can_be_user 'the advice on a refused lock keeps the preload on' \
	advises_no_setcap
check_if has_ambient 'an ambient capability locks under the preload' \
	prints 'VmLck:[[:space:]]*[1-9][0-9]{3,} kB' preloaded with_ambient
tap_done
