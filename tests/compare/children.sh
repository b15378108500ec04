#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-compare ends every process that it started, and no other.
# shellcheck disable=SC2016 # Commands are expanded by the shell that runs them.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

mkdir temporary
export TMPDIR=$PWD/temporary
# Leaves a daemon in a session of its own, and notes both process ids.
daemon='setsid sleep 600 & echo $! $$ >>pids'

nothing_is_left() {
	local child shell

	[ -s pids ] && [ -z "$(ls temporary)" ] || return
	while read -r child shell; do
		[[ ! -e /proc/$child && ! -e /proc/$shell ]] || return
	done <pids
	rm pids
}

# interrupted SIGNAL: job control keeps the shell from ignoring SIGINT for it.
interrupted() {
	local status=0

	set -m
	env --default-signal "$tool" sh -c "$daemon; wait" >table &
	eventually test -s pids
	kill "-$1" $!
	wait $! || status=$?
	[[ $status == $((128 + $(kill -l "$1"))) && ! -s table ]] || return
	if [ "$1" = KILL ]; then
		eventually nothing_is_left
	else
		nothing_is_left
	fi
}

leftovers_are_killed() {
	reports '.notes[0] | contains("left processes")' sh -c "$daemon" &&
		nothing_is_left
}

a_server_is_stopped() {
	reports '.stopped and all(.contenders[].wall_seconds;
			.median >= 0.25 and .verdict == "inconclusive")' \
		--stop-after 500ms sh -c "$daemon; wait" && nothing_is_left
}

# The signal is ignored from the start, so the run ends only by SIGKILL.
a_deaf_server_is_killed() {
	trap '' TERM
	refuses 'status 7, but .* ran until --stop-after' --stop-after 1 \
		--prepare 'echo >>runs' sh -c \
		"[ \$(wc -l <runs) = 1 ] || exit 7; $daemon; wait" &&
		nothing_is_left
}

an_inherited_child_is_spared() {
	(
		sleep 600 &
		echo $! >spared
		exec "$tool" --runs 1 sh -c "$daemon"
	) && nothing_is_left && grep -v '^[0-9]* (sleep) Z' "/proc/$(<spared)/stat" &&
		kill "$(<spared)"
}

a_limit_on_file_size_is_kept() {
	"$tool" --runs 1 sh -c 'ulimit -f 0; /bin/true; /bin/true' 2>said &&
		grep 'limit on file size' said
}

for signal in INT TERM HUP KILL; do
	check "SIG$signal leaves nothing behind" interrupted "$signal"
done
check "what a command leaves running is killed" leftovers_are_killed
check "--stop-after ends a server" a_server_is_stopped
check "--stop-after ends one that ignores SIGTERM" a_deaf_server_is_killed
check "a child that the shell left us is spared" an_inherited_child_is_spared
check "a limit on file size kills nothing" a_limit_on_file_size_is_kept
tap_done
