#!/bin/bash
# SPDX-License-Identifier: MIT
# What tlsf-compare measures and prints.
# shellcheck disable=SC2016 # Commands and jq filters are expanded by others.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

table_is_complete() {
	compare --runs 3 --with ./forward.so -- \
		sh -c 'echo LOUD | tr A-Z a-z; echo LOUD | tr A-Z a-z >&2' \
		>table 2>errors || return
	cat table errors
	[ "$(grep -oE '^[a-zA-Z ]+ glibc .* \+-' table | cut -c-11 | xargs)" = \
		'wall time CPU time peak RSS page faults' ] &&
		[ "$(grep -cE '^ +(tlsf|forward.so) .*x +[0-9.]+ to [0-9.]+ +[a-z]+$' \
			table)" = 8 ] &&
		grep -qE '^Verified to run on each allocator: .*, tr$' table &&
		tail -n 1 table | grep -E '^(TLSF|The comparison) is .* glibc' &&
		! grep loud table && [ ! -s errors ]
}

json_has_a_line_per_contender() {
	reports '.contenders[0].wall_seconds.typical as $glibc |
		(.contenders[1].wall_seconds | .typical / $glibc / .ratio - 1 |
			fabs < 1e-5) and
		.runs == 3 and [.contenders[].name] == ["glibc", "tlsf"] and
		.contenders[0].library == null and
		(.contenders[1].library | endswith("/libtlsf-preload.so")) and
		all(.contenders[]; .programs == ["subject"] and
		    all(.wall_seconds, .cpu_seconds, .peak_rss_bytes, .page_faults;
			.median == (.samples | sort[1]) and .median > 0 and
			.low <= .ratio and .ratio <= .high))' \
		--runs 3 --with tlsf --with glibc "$subject" touch &&
		[ "$(grep -c '^{"name": ' report.json)" = 2 ]
}

# Our environment must not leak in either.
timed_runs_are_bare_and_interleaved() {
	LD_PRELOAD=$PWD/forward.so TLSF_STATS=$PWD/stats compare --runs 4 \
		--prepare 'echo prepared >>log' -- sh -c \
		'echo "[${LD_PRELOAD##*/}]$TLSF_STATS$TLSF_COMPARE_WITNESS" >>log' ||
		return
	[ "$(grep -c prepared log)" = 10 ] &&
		diff <(tail -n 16 log) <(printf 'prepared\n[%s]\n' \
			'' libtlsf-preload.so libtlsf-preload.so '' \
			'' libtlsf-preload.so libtlsf-preload.so '')
}

# The kernel's two counts differ by a little for each processor.
peak_rss_is_the_commands_own() {
	local own

	head -c 32M /dev/zero |
		compare --json --show-output "$subject" touch >report.json 2>shown ||
		return
	own=$(awk '/VmHWM/ { print $2 * 1024; exit }' shown)
	jq -e ".contenders[0].peak_rss_bytes.median < 1.3 * $own" report.json
}

same_input() {
	rm -f sums
	compare --runs 2 --latency --prepare cat -- sh -c 'cksum >>sums' &&
		[ "$(wc -l <sums)" = 8 ] &&
		[ "$(sort -u sums)" = "$(seq 2 50000 | cksum)" ]
}

same_input_from_pipe() {
	seq 2 50000 | same_input
}

same_input_from_file() {
	seq 50000 >numbers
	{ read -r && same_input; } <numbers
}

reserve_is_enough() {
	TOUCH_MIB=20 reports '.reserve_for == "subject" and
		(.reserve | rtrimstr("M") | tonumber | . >= 20 and . < 100) and
		.contenders[2].settings == ["TLSF_RESERVE=" + .reserve]' \
		--with TLSF_RESERVE=auto -- sh -c '"$0" touch; exit' "$subject"
}

new_and_delete_are_timed() {
	reports 'all(.contenders[].latency_ns; .malloc.calls >= 2000 and
			.malloc.calls < 2100 and .free.calls >= 2000)' \
		--latency "$@" "$top_builddir/tests/compare/news"
}

# Each would run a command, or change the picture, if it were taken as code.
awkward=("it's \"so\"" '`touch ran`' '<b>&#x41;&amp;' $'a\nb\\' $'\xff\xc3\xa9')

json_keeps_text() {
	reports '.command[1:] == ["it\u0027s \"so\"", "`touch ran`",
		"<b>&#x41;&amp;", "a\nb\\", "\ufffd\u00e9"]' true "${awkward[@]}"
}

plot_keeps_text() {
	local name="|touch ran; 'a'.svg"

	compare --with "glibc,X=';system 'touch ran';<i>" --plot "$name" -- \
		true "${awkward[@]}" || return
	grep -F '&#60;b&#62;&#38;#x41;&#38;amp;' -- "$name" &&
		grep -F 'glibc,X=&#39;;system &#39;touch ran&#39;;&#60;i&#62;' -- "$name" &&
		iconv -f UTF-8 -t UTF-8 <"$name" >/dev/null &&
		! grep -E '<[bi]>|zQ' -- "$name" && [ ! -e ran ]
}

plot_shows_memory() {
	compare --plot plot.svg -- \
		sh -c 'x=$(head -c 8M /dev/zero | tr "\0" x); sleep 0.05' || return
	for text in malloc free realloc tlsf 'RSS over time'; do
		grep -q ">$text" plot.svg || return
	done
	# The axis would end at 1 MiB if no sample had been taken.
	grep -E '> *(4|5|10|20)<' plot.svg
}

progress_only_on_a_terminal() {
	script -qec "'$tool' --runs 1 true" /dev/null >screen &&
		grep -q 'Timing: run 1 of 2' screen && grep -q $'\rCommand: ' screen
}

works_from_a_moved_prefix() {
	local installed

	$MAKE -C "$top_builddir" DESTDIR="$PWD/staged" install-binPROGRAMS \
		install-libLTLIBRARIES install-pkglibLTLIBRARIES &&
		mv staged 'a b:$LIB' || return
	tool=$(find "$PWD" -name tlsf-compare -type f)
	reports '.contenders[1] | (.library | contains("/a b:$LIB/")) and
		.latency_ns.malloc.calls >= 5' --latency "$subject" calls 5 &&
		find . -name libtlsf-preload.so -delete || return
	# A copy that is really installed is the one rightful last resort.
	installed=$(sed -n "s|^libdir='\(.*\)'|\1/libtlsf-preload.so|p" \
		"$top_builddir/preload/libtlsf-preload.la")
	if [ -e "$installed" ]; then
		reports ".contenders[1].library == \"$(realpath "$installed")\"" true
	else
		refuses "cannot find libtlsf-preload.so in ${installed%/*} " true
	fi
}

check "the table is complete and the command is silent" table_is_complete
check "JSON has a line for each contender" json_has_a_line_per_contender
check "timed runs are prepared, interleaved and carry no probe" \
	timed_runs_are_bare_and_interleaved
check "peak RSS is the command's own" peak_rss_is_the_commands_own
check "a contender's settings reach it alone, and their cost is seen" \
	reports '.contenders | .[1].peak_rss_bytes.median < 16e6 and
		(.[2].peak_rss_bytes | .median > 33554432 and .verdict == "worse")' \
	--runs 6 --with glibc,TOUCH_MIB=32 "$subject" touch
check "settings are split as people type them" \
	reports '[.contenders[2:][] | .name] == ["tlsf,A=1,B=x:1,y=2,C=6 M",
		"glibc,A=1", "forward.so,A="]' --with 'A=1, B=x:1,y=2 C=6 M' \
	--with glibc:A=1, --with 'forward.so A=' true
check "every run reads the same from a pipe" same_input_from_pipe
check "every run reads the same from a file" same_input_from_file
check "the reserve is that of the hungriest process" reserve_is_enough
check "--latency counts each call, in every process" \
	reports 'all(.contenders[].latency_ns; .probe.calls >= 18000 and
		([.malloc, .calloc, .realloc, .free] | map(.calls / 2000 | floor))
			== [1, 2, 3, 3] and
		all(del(.aligned)[];
		    0 < .max and .p50 <= .p99 and .["p99.99"] <= .max))' \
	--latency -- sh -c '"$0" calls 1000 & "$0" calls 1000; wait' "$subject"
check "--latency times new and delete" new_and_delete_are_timed
check "--latency lets a failed new throw" \
	compare --latency "$top_builddir/tests/compare/news" huge
for peer in mimalloc jemalloc tcmalloc; do
	if PATH=$PATH:/sbin ldconfig -p | grep "lib$peer" >/dev/null; then
		check "$peer is found, and its new is timed" \
			new_and_delete_are_timed --with "$peer"
	else
		check "a missing $peer is named" \
			refuses "$peer is not installed" --with "$peer" true
	fi
done
check "arguments stay text in JSON" json_keeps_text
check_with gnuplot "arguments stay text in the plot" plot_keeps_text
check_with gnuplot "the plot shows latency and memory" plot_shows_memory
check_with script "progress on a terminal" progress_only_on_a_terminal
check "it works installed, from a prefix that was moved" \
	works_from_a_moved_prefix
tap_done
