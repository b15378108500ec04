#!/bin/bash
# SPDX-License-Identifier: MIT
# The preload's settings and messages, on the programs of subjects.c.

# shellcheck source=tests/preload/launch.sh
. "${top_srcdir:?}/tests/preload/launch.sh"

MIB=$((1 << 20))
STATS='^tlsf: cases\[[0-9]+\]: peak=[0-9]+ mapped=[0-9]+ growths=[0-9]+'
STATS+=' breaches=[0-9]+ TLSF_RESERVE=[0-9]+[KMG] *$'
cd "$scratch" || exit

# run ARGUMENT...: launch, with the output kept in out and err.
run() {
	local status=0

	launch "$@" >out 2>err || status=$?
	echo "$* -> $status"
	cat out err
	return $status
}

# field NAME [FILE]
field() {
	sed -n "s/.* $1=\([0-9A-Z]*\).*/\1/p" "${2-err}"
}

# between LOW VALUE HIGH
between() {
	echo "$2 should be from $1 to $3"
	[ "$1" -le "$2" ] && [ "$2" -le "$3" ]
}

# has_lines COUNT PATTERN [FILE]: those, and no others.
has_lines() {
	[ $# -lt 3 ] || cat "$3"
	messages "${3-err}" >lines
	[ "$(wc -l <lines)" -eq "$1" ] && [ "$(grep -cE "$2" lines)" -eq "$1" ]
}

is_silent() {
	run "$@" && [ ! -s err ]
}

# limits_to MEBIBYTES SETTING...
limits_to() {
	run "${@:2}" print_capacity && between $(($1 * 7 / 8)) "$(<out)" "$1"
}

# all_mean MEBIBYTES SIZE...
all_mean() {
	local size expected

	limits_to "$1" "TLSF_LIMIT=$(($1 * MIB))" || return
	expected=$(<out)
	for size in "${@:2}"; do
		run "TLSF_LIMIT=$size" print_capacity &&
			[ "$(<out)" = "$expected" ] || return
	done
}

# reserves MEBIBYTES SETTING...
reserves() {
	local base

	run print_resident && base=$(<out) && run "${@:2}" print_resident &&
		between $(($1 - 2)) $(($(<out) - base)) $(($1 + 4))
}

# refuses VARIABLE VALUE...
refuses() {
	local value

	for value in "${@:2}"; do
		run "$1=$value" hello
		[ $? -eq 127 ] && [ ! -s out ] && has_lines 1 "^tlsf: .*$1" ||
			return
	done
}

bad_sizes=(lots M -1 -64M 64X 64MM '64M 1' 1.2.3M . 1e6 0x40M '6 4M' '64,5M'
	18446744073709551616 99999999999999999999999G 17179869184G $'1\n2')

check "nothing is printed without settings" is_silent hold_mebibytes 40
check "an empty value is unset" is_silent TLSF_RESERVE= TLSF_LIMIT= \
	TLSF_ONLY= TLSF_STATS= TLSF_PLAIN= TLSF_CHECK= hold_mebibytes 40
check "sizes as people type them mean the same" all_mean 64 \
	64M 64m 64MB 64mb 64MiB '64 M' '64 MiB' ' 64M ' 65536K 65536kB 0.0625G
check "a size may have a fraction" all_mean 512 0.5G .5G 0.50GiB 512.0M
check "the reserve takes the same forms" reserves 32 'TLSF_RESERVE=32 MiB'
check "a bad reserve stops the program" refuses TLSF_RESERVE "${bad_sizes[@]}"
check "a bad limit stops the program" refuses TLSF_LIMIT "${bad_sizes[@]}"
check "a bad TLSF_PLAIN stops the program" refuses TLSF_PLAIN maybe 2

check "a bad TLSF_BREACH stops the program" refuses TLSF_BREACH 1 stop
check "a bad TLSF_HUGE_PAGES stops the program" refuses TLSF_HUGE_PAGES never

names_the_forms() {
	! run TLSF_RESERVE=lots hello && grep -E '[0-9][KMG]' err
}
check "the refusal shows a form that works" names_the_forms

reserve_above_limit() {
	! run TLSF_RESERVE=64M TLSF_LIMIT=32M hello && [ ! -s out ] &&
		has_lines 1 '^tlsf: .*TLSF_LIMIT'
}
check "a reserve above the limit stops the program" reserve_above_limit

unmappable_reserve() {
	ulimit -v $((256 << 10))
	refuses TLSF_RESERVE 512M
}

outgrows_once() {
	run TLSF_RESERVE=4M TLSF_STATS=stats hold_mebibytes 60 &&
		has_lines 1 '^tlsf: .*outgrew' &&
		between 1 "$(field growths stats)" 1000 &&
		between "$(field growths stats)" "$(field breaches stats)" 1000
}
check "outgrowing the reserve prints one line" outgrows_once

aborts_at_a_breach() {
	ulimit -c 0
	run TLSF_RESERVE=64M 'TLSF_BREACH= Abort' hold_mebibytes 20 || return
	run TLSF_RESERVE=4M TLSF_BREACH=abort TLSF_STATS=aborted hold_mebibytes 20
	[ "$(kill -l $?)" = ABRT ] && grep outgrew err &&
		[ "$(field breaches aborted)" -eq 1 ]
}
check "TLSF_BREACH=abort stops at the first breach" aborts_at_a_breach

refused_lock() {
	ulimit -l 0
	# Root may lock any amount unless it gives up the capability.
	[ $UID -ne 0 ] ||
		wrapper+=(setpriv --bounding-set=-ipc_lock --inh-caps=-ipc_lock)
	run TLSF_RESERVE=32M hello && [ "$(wc -l <err)" -eq 1 ] &&
		grep -E '^tlsf: .*cannot lock.*ulimit -l' err &&
		! grep setcap err || return
	[ -n "${EMULATOR-}" ] ||
		run TLSF_RESERVE=32M reserve_covers_memory_handed_out_earlier
}
check "a refused lock prints the remedy and runs prefaulted" refused_lock

if [ -z "${EMULATOR-}" ]; then
	check "an unmappable reserve stops the program" unmappable_reserve
else
	skip "an unmappable reserve stops the program" "ulimit -v would limit qemu"
fi

only_these() {
	local names

	for names in cases sh,cases cases,sh 'sh, cases'; do
		limits_to 16 "TLSF_ONLY=$names" TLSF_LIMIT=16M || return
	done
	reserves 32 TLSF_ONLY=cases TLSF_RESERVE=32M
}
check "TLSF_ONLY applies the settings to the programs named" only_these

not_others() {
	local names

	for names in sh case cases2 testcases sh,ases; do
		is_silent "TLSF_ONLY=$names" TLSF_RESERVE=8M TLSF_LIMIT=8M \
			hold_mebibytes 20 || return
	done
	reserves 0 TLSF_ONLY=sh TLSF_RESERVE=32M
}
check "TLSF_ONLY spares other programs" not_others

plain_blocks_have_headers() {
	run print_spacing && [ "$(<out)" -eq 64 ] &&
		run TLSF_PLAIN=1 print_spacing && between 65 "$(<out)" 80
}
check "TLSF_PLAIN takes small blocks from the pool" plain_blocks_have_headers

reports_at_exit() {
	run TLSF_STATS=1 hold_mebibytes 40 && has_lines 1 "$STATS" &&
		between $((40 * MIB)) "$(field peak)" $((46 * MIB)) &&
		between "$(field peak)" "$(field mapped)" $((80 * MIB))
}
check "TLSF_STATS=1 reports at exit" reports_at_exit

file_by_process() {
	run TLSF_STATS=by-%p.txt hello && [ ! -s err ] || return
	read -r _ _ pid <out
	has_lines 1 "$STATS" "by-$pid.txt" && grep -F "[$pid]" "by-$pid.txt"
}
check "%p in the file name is the process id" file_by_process

survives_a_kill() {
	! run TLSF_STATS=killed hold_and_die 40 && has_lines 1 "$STATS" killed &&
		between $((20 * MIB)) "$(field peak killed)" $((46 * MIB)) &&
		run "TLSF_RESERVE=$(field TLSF_RESERVE killed)" \
			hold_mebibytes 40 && has_lines 0 .
}
check "the file is current when a signal ends the program" survives_a_kill

# The subject forbids itself system calls before it allocates.
survives_a_kill_inside_a_reserve() {
	! run TLSF_STATS=inside TLSF_RESERVE=96M hold_confined_and_die 60 &&
		[ ! -s out ] && has_lines 1 "$STATS" inside &&
		between $((60 * MIB)) "$(field peak inside)" $((64 * MIB)) &&
		between 60 "$(field TLSF_RESERVE inside | tr -d M)" 66
}
if [ -z "${EMULATOR-}" ]; then
	check "so it is inside a reserve, with no system call" \
		survives_a_kill_inside_a_reserve
else
	skip "so it is inside a reserve" "qemu-user has no seccomp"
fi

# shares_a_file SETTING...
shares_a_file() {
	rm -f shared
	run "$@" TLSF_STATS=shared hello &&
		run "$@" TLSF_STATS=shared hold_in_three_processes 20 &&
		has_lines 4 "$STATS" shared &&
		[ "$(cut -d' ' -f2 shared | sort -u | wc -l)" -eq 4 ]
}
check "processes that share a file keep a line each" shares_a_file
check "so they do inside a reserve" shares_a_file TLSF_RESERVE=48M

spares_output() {
	run TLSF_STATS=out hello && has_lines 1 '^hello' out && has_lines 1 "$STATS"
}
check "the program's own output is not written over" spares_output

stays_put() {
	mkdir elsewhere &&
		run TLSF_STATS=here hold_in_another_folder elsewhere &&
		rmdir elsewhere && has_lines 1 "$STATS" here &&
		between $((16 * MIB)) "$(field peak here)" $((22 * MIB))
}
check "the file stays put when the program changes folder" stays_put

unwritable_file() {
	run TLSF_STATS=missing/stats hello
	has_lines 1 '^tlsf: .*TLSF_STATS'
}
check "a file that cannot be written is reported" unwritable_file

check "standard error may be closed" run TLSF_STATS=1 TLSF_RESERVE=4M \
	close_standard_error

check "a forked child drops our copy of it" run TLSF_STATS=1 \
	fork_drops_the_copy_of_standard_error

spares_data() {
	: >data
	run "$@" reuse_descriptors data && cat data && [ ! -s data ]
}
check "statistics stay out of a file that took descriptor 2" spares_data \
	TLSF_STATS=1
check "so does the line on outgrowing" spares_data TLSF_RESERVE=8M
check "so do statistics meant for another file" spares_data TLSF_STATS=other

# The program's own output goes to /dev/null, which has no size.
survives_file_size_limit() (
	ulimit -f 0
	launch "$@" hello >/dev/null 2>err
)
check "a limit on file size does not kill the program over our line" \
	survives_file_size_limit TLSF_STATS=1
check "nor over our file" survives_file_size_limit TLSF_STATS=limited

# The pipe has a reader only while it is being opened.
survives_closed_pipe() (
	mkfifo pipe && exec 3<>pipe && exec 4>pipe 3<&- &&
		launch TLSF_STATS=1 hello 2>&4
)
check "nor does a closed pipe" survives_closed_pipe

# The suggestion must be enough, and not by being huge.
suggestion_suffices() {
	local reserve

	run TLSF_STATS=1 "$1" || return
	reserve=$(field TLSF_RESERVE)
	between 1 "$(numfmt --from=iec "$reserve")" \
		$((3 * $(field peak) + 80 * MIB)) &&
		run TLSF_STATS=1 TLSF_{RESERVE,LIMIT}="$reserve" "$1" &&
		has_lines 1 "$STATS" && [ "$(field breaches)" -eq 0 ]
}
for subject in hello churn_alone churn_huge_blocks grow_one_buffer \
	align_to_mebibytes \
	fragment_the_heap follow_a_survivor_with_a_huge_block \
	churn_small_blocks_in_many_threads churn_in_threads \
	churn_shared_blocks_in_threads; do
	check "the suggested reserve suffices: ${subject//_/ }" \
		suggestion_suffices $subject
done

# A pool of its own

THREAD='^tlsf: cases\[[0-9]+\]: thread=control +'
THREAD+='TLSF_THREAD_RESERVE=[0-9]+[KM] +breaches=[0-9]+ pool=([0-9]+|none) *$'

# thread_line FILE: keeps the one line about a thread, in the file "thread".
thread_line() {
	grep ' thread=' "$1" >thread && has_lines 1 "$THREAD" thread
}

needed_kib() {
	numfmt --from=iec --to-unit=1024 "$(field TLSF_THREAD_RESERVE thread)"
}

# measure SIZES [ARGUMENT]
measure() {
	run TLSF_STATS=1 "TLSF_THREAD_RESERVE=$1" churn_in_control_threads \
		"${@:2}" && thread_line err && tail -n 1 err | grep -E "$STATS"
}

# all_give_64k SIZES...
all_give_64k() {
	local sizes

	for sizes; do
		run "TLSF_THREAD_RESERVE=$sizes" churn_in_control_threads &&
			has_lines 1 '"control" outgrew .* of 65536 bytes' || return
	done
}
check "thread sizes as people type them mean the same" all_give_64k \
	control:64K control:65536 ' control : 64 KiB ' control:64k, \
	1M,control:64K 'control:64K, 1M' a:b:1M,control:64K,controller:2M
check "an empty thread size is unset" is_silent TLSF_THREAD_RESERVE= \
	churn_in_control_threads
check "a bad thread size stops the program" refuses TLSF_THREAD_RESERVE \
	lots -1 64X 1M,2M control control: :1M control:lots control=1M , \
	a:1M,a:2M 'a:1M b:2M,c' 17179869184G 1T control:1T \
	"$(seq -s, -f 't%g:1M' 65)"

pools_only_for_those_named() {
	run TLSF_ONLY=cases TLSF_THREAD_RESERVE=control:0 \
		churn_in_control_threads && has_lines 1 outgrew &&
		is_silent TLSF_ONLY=sh TLSF_THREAD_RESERVE=control:0 \
			churn_in_control_threads
}
check "TLSF_ONLY applies to thread sizes" pools_only_for_those_named

# The size is held to what is needed too, or any huge one would pass.
thread_suggestion_suffices() {
	local needed size

	measure "$@" && needed=$(needed_kib) || return
	if [ -n "$1" ]; then
		between 1 "$(field breaches thread)" 6000 || return
	fi
	for size in $needed $((needed + 1)) $((needed + 70)) $((2 * needed)); do
		run "TLSF_THREAD_RESERVE=control:${size}K" \
			churn_in_control_threads && has_lines 0 . || return
	done
	measure "control:${needed}K" && [ "$(field breaches thread)" -eq 0 ] &&
		run "TLSF_THREAD_RESERVE=control:$((needed * 3 / 4))K" \
			churn_in_control_threads && has_lines 1 outgrew
}
check "the suggested thread size suffices: from 0" \
	thread_suggestion_suffices control:0
check "the suggested thread size suffices: from too little" \
	thread_suggestion_suffices control:300K

measures_nothing_in_a_reserve() {
	run TLSF_STATS=1 TLSF_RESERVE=32M churn_in_control_threads real-time &&
		has_lines 1 "$STATS"
}

# check_realtime NAME COMMAND...
check_realtime() {
	if chrt -f 1 true 2>/dev/null; then
		check "$@"
	else
		skip "$1" "SCHED_FIFO is refused"
	fi
}
check_realtime "the suggested thread size suffices: from no setting" \
	thread_suggestion_suffices '' real-time
check_realtime "a reserve alone measures no thread" \
	measures_nothing_in_a_reserve

# thread_survives_a_kill SIZE FEWEST-BREACHES MOST-BREACHES
thread_survives_a_kill() {
	! run "TLSF_STATS=killed-$1" "TLSF_THREAD_RESERVE=control:$1" \
		hold_as_control_and_die 2 && thread_line "killed-$1" &&
		between 2048 "$(needed_kib)" 2200 &&
		between "$2" "$(field breaches thread)" "$3"
}
check "a thread's line is current after a kill" thread_survives_a_kill 4M 0 0
check "so are its breaches" thread_survives_a_kill 1M 16 18

# reports_lives FILE SETTING...: some line there allows for the 2 MiB block.
reports_lives() {
	rm -f lives
	run "${@:2}" lead_control_threads_through_their_lives &&
		grep -E 'thread=control +TLSF_THREAD_RESERVE=([2-9][0-9]{3}K|[0-9]{5}K|[0-9]+M)' "$1"
}

through_a_pipe() {
	launch TLSF_STATS=/dev/stdout TLSF_THREAD_RESERVE=control:4M \
		lead_control_threads_through_their_lives | cat >piped &&
		grep ' thread=control ' piped
}

unmappable_pool() {
	run TLSF_THREAD_RESERVE=control:256M "$@" \
		name_a_thread_with_little_address_space &&
		grep 'cannot be mapped for thread "control"' err &&
		grep 'outgrew its TLSF_THREAD_RESERVE of 0 bytes' err
}

# An emulator cannot be relied on to fork from a thread, or to limit its space.
if [ -z "${EMULATOR-}" ]; then
	for settings in control:{4M,64K}{,' TLSF_RESERVE=32M',' TLSF_CHECK=1'}; do
		read -ra words <<<"TLSF_THREAD_RESERVE=$settings"
		check "threads that exit, fork and stay are reported: $settings" \
			reports_lives lives TLSF_STATS=lives "${words[@]}"
	done
	check "so they are on standard error" reports_lives err TLSF_STATS=1 \
		TLSF_THREAD_RESERVE=1M,control:4M
	check "and through a pipe" through_a_pipe
	if chrt -f 1 true 2>/dev/null; then
		check "and by their policy alone" reports_lives lives TLSF_STATS=lives
	else
		skip "and by their policy alone" 'no SCHED_FIFO'
	fi
	check "a pool that cannot be mapped is reported, and so are its breaches" \
		unmappable_pool
	check "so it is while measuring" unmappable_pool TLSF_STATS=unmapped
fi

tap_done
