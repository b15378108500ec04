#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-compare on a mock server: what is measured, what judges, what goes wrong.
# shellcheck disable=SC2016 # Commands and jq filters are expanded by others.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

server=$top_builddir/tests/compare/mock-server
ready=(--settle 0 --ready 'test -s up')
# Leaves an orphan in a session of its own, and never ends.
hang='setsid sleep 600 & echo $! >>pids; echo $$ >>pids; touch hung; wait'
cp "$subject" hungry-load
# SIGKILL of the whole group leaves nobody to remove the tool's own files.
export TMPDIR=$PWD
ulimit -c 0

nothing_is_left() {
	local pid

	while read -r pid; do
		! grep -s '^State:\s[^Z]' "/proc/$pid/status" || return
	done <pids
}

# clean COMMAND...: starts afresh, and must leave no process.
clean() {
	rm -f up hung stops count saving && : >pids && "$@" && nothing_is_left
}

# The load's memory is used by an orphan, which could pass for the server's.
only_the_server_is_measured() {
	reports '.reserve_for == "mock-server" and (.stopped | not) and
		all(.contenders[]; .programs == ["mock-server"] and
		    (has("metric") | not) and
		    (.peak_rss_bytes.typical / 1048576 | . > 30 and . < 42) and
		    (.kept_rss_bytes.typical / 1048576 | . > 7 and . < 18))' \
		"${ready[@]}" --load '[ -z "$LD_PRELOAD$TLSF_STATS" ] && test -s up &&
			(TOUCH_MIB=64 setsid ./hungry-load touch &) | grep VmHWM' \
		"$server" "$@" && [ "$(wc -l <stops)" = 4 ]
}

stops_in_order_behind_a_shell() {
	compare "${ready[@]}" --load true sh -c '"$0"; exit 9' "$server" &&
		[ "$(wc -l <stops)" = 4 ]
}

probes_leave_the_load_out() {
	reports 'all(.contenders[].latency_ns; .malloc.calls | . > 0 and . < 100)' \
		--latency "${ready[@]}" --load './hungry-load calls 1000' "$server"
}

# judged VERDICT ARGUMENT...: the figure is 1.5 ms on TLSF, and 750 us without.
judged() {
	reports ".verdict == \"$1\" and .metric_unit == \"seconds\" and
		.contenders[1].metric.ratio == 2" --runs 3 "${ready[@]}" \
		--load 'grep -q libtlsf up && echo p99: 1.5ms || echo p99: 750us >&2' \
		--metric 'p99: ([\d.]+)' "${@:2}" "$server"
}

text_stays_text() {
	local load=$'printf \'rate 5 "\\033[2J\\b\\377\\n\' # \e`\\'

	compare "${ready[@]}" --load "$load" --metric rate "$server" >table &&
		grep -F 'warm-up, 5.00 from "rate 5 "??"' table &&
		! grep $'\e' table &&
		reports '.load | endswith("\u001b`\\")' \
			"${ready[@]}" --load "$load" --metric rate "$server"
}

# After the warm-up and one wild round, TLSF's figure is twice the other.
settling='echo >>count; grep -q libtlsf up && rate=20 || rate=10
	[ $(wc -l <count) != 3 ] || rate=1000; echo rate $rate'
# The figures are far apart, and each contender has both by turns.
wild='echo >>count; [ $(($(wc -l <count) % 2)) = 0 ] && echo rate 1 || echo rate 99'

# interrupted SIGNAL ARGUMENT...: once a helper hangs.
interrupted() {
	local status=0

	set -m
	env --default-signal "$tool" "${@:2}" >table &
	eventually test -e hung -a -s up
	case $1 in
	group-*) kill -s "${1#group-}" -- -$! ;;
	*) kill -s "$1" $! ;;
	esac
	wait $! || status=$?
	[[ $status == $((128 + $(kill -l "${1#group-}"))) && ! -s table ]] &&
		{ [[ $1 != *KILL ]] || eventually nothing_is_left; } && [ -s stops ]
}

# Sends Ctrl-C as a terminal does, to a tool whose server then takes its time.
interrupt_slow_saver() {
	set -m
	touch saving
	env --default-signal "$tool" "${ready[@]}" --load "$hang" "$server" &
	eventually test -e hung
	kill -INT -- -$!
	eventually test ! -e up
}

one_ctrl_c_lets_it_save() {
	interrupt_slow_saver
	sleep 0.1
	rm saving
	wait $!
	[[ $? == 130 && -s stops ]]
}

second_ctrl_c_kills() {
	interrupt_slow_saver
	kill -INT -- -$!
	wait $!
	[[ $? == 130 && ! -e stops ]]
}

another_server_gets_no_load() {
	echo stranger >up
	refuses 'succeeds before the server is started' \
		"${ready[@]}" --load 'touch hung' "$server" &&
		[[ ! -e hung && ! -s pids ]]
}

check "only the server is measured" clean only_the_server_is_measured
check "likewise a daemon" clean only_the_server_is_measured daemon
check "a server behind a shell stops in order" \
	clean stops_in_order_behind_a_shell
check "--latency leaves the load out" clean probes_leave_the_load_out
check "a load needs no --ready" \
	clean reports 'all(.contenders[]; .wall_seconds.typical >= 0.05)' \
	--settle 0 --load 'sleep 0.05' sleep 600
check "a higher metric is better" clean judged better
check "unless a lower one is" clean judged worse --lower-is-better
check "the load and its output stay text" clean text_stays_text
check "an open answer is run on until it is settled" \
	clean reports '.runs == 8 and .verdict == "better"' --runs 3 --budget 1h \
	"${ready[@]}" --load "$settling" --metric rate "$server"
check "--runs alone runs no more" \
	clean reports '.runs == 3 and .verdict == "inconclusive"' --runs 3 \
	"${ready[@]}" --load "$settling" --metric rate "$server"
check "the budget ends an answer that stays open" \
	clean reports '.verdict == "inconclusive"' --runs 3 --budget 200ms \
	"${ready[@]}" --load "$wild" --metric rate "$server"
check "another server gets no load" clean another_server_gets_no_load

# Each line: the message, a bar, and the arguments.
while IFS='|' read -r message arguments; do
	eval "set -- $arguments"
	check "$message" clean refuses "$message" "$@" </dev/null
done <<'EOF'
--ready command exited with status 127|--ready no-such-program --load true "$server"
within 0.1 s (--ready-timeout)|--ready false --ready-timeout 100ms --load true "$server"
within 0.2 s (--ready-timeout)|--ready "mkdir seen && exit 1; $hang" --ready-timeout 0.2 --load true "$server"
must fail while there is no server|--ready "$hang" --ready-timeout 0.1 --load true "$server"
--load command did not end within 0.1 s|"${ready[@]}" --load "$hang" --load-timeout 0.1 "$server"
status 3 before --ready succeeded|"${ready[@]}" --load true sh -c 'exit 3'
port is taken|"${ready[@]}" --load true sh -c 'echo port is taken; exit 1'
status 0 and had no process left before --ready|"${ready[@]}" --load true true
signal 9 (Killed) during the load|"${ready[@]}" --load "kill -9 \$(cat pids); $hang" "$server"
server was killed by signal 9|"${ready[@]}" --load "kill -9 \$(cat pids); $hang" "$server" daemon
(Segmentation fault) during the load|"${ready[@]}" --load "kill -SEGV \$(cat pids); $hang" sh -c '"$0" daemon; sleep 600' "$server"
User defined signal 1) when told to stop|"${ready[@]}" --load true "$server" crash-at-stop
signal 1) when told to stop|"${ready[@]}" --load true "$server" daemon,crash-at-stop
on tlsf, the --load command exited with status 4|"${ready[@]}" --load '! grep libtlsf up || exit 4' "$server"
--metric matches no line|"${ready[@]}" --load 'echo speed 5' --metric rate "$server"
--metric needs a figure above zero|"${ready[@]}" --load 'echo rate 0' --metric rate "$server"
cannot be compared, from "t 5" and from "t 5ms"|"${ready[@]}" --load 'grep -q libtlsf up && echo t 5ms || echo t 5' --metric t "$server"
from "t 900 thousand" and from "t 1 million"|"${ready[@]}" --load 'grep -q libtlsf up && echo t 1 million || echo t 900 thousand' --metric t "$server"
EOF

for signal in group-INT TERM KILL group-KILL; do
	check "$signal during the load leaves nothing" \
		clean interrupted "$signal" "${ready[@]}" --load "$hang" "$server"
done
check "Ctrl-C while waiting for a daemon leaves nothing" \
	clean interrupted group-INT --ready "test -s up || exit 1; $hang" \
	--load true "$server" daemon
check "one Ctrl-C lets the server save" clean one_ctrl_c_lets_it_save
check "a second one kills it" clean second_ctrl_c_kills
tap_done
