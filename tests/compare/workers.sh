#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-compare on a server whose worker crashes, or is never waited for.
# shellcheck disable=SC2016 # Commands and jq filters are expanded by others.
# shellcheck source=tests/compare/common.sh
. "${top_srcdir:?}/tests/compare/common.sh"

server=$top_builddir/tests/compare/forking-server
plan=(--settle 0 --ready 'test -e up' --load true)
ulimit -c 0

# crash_is_refused SIGNAL MASTER WORKER
crash_is_refused() {
	refuses "1 crash in the first run on tlsf: forking-server .* signal $(kill -l "$1") " \
		"${plan[@]}" "$server" "${@:2}" libtlsf-preload
}

# counted_once MASTER WORKER: and with no remark but that on wall time.
counted_once() {
	reports '(.notes | length) == 1 and all(.contenders[];
		.cpu_seconds.typical >= 0.02 and
		(.peak_rss_bytes.typical / 1048576 | . > 32 and . < 44) and
		(.kept_rss_bytes.typical / 1048576 | . > 32 and . < 44))' \
		"${plan[@]}" "$server" "$@"
}

# notes COUNT PATTERN ARGUMENT...
notes() {
	reports "[.notes[] | select(test(\"$2\"))] | length == $1" "${@:3}"
}

# Faults are exact enough to show a worker that is left out, or counted twice.
faults_agree() {
	local master

	for master in waitpid ignore nocldwait; do
		counted_once "$master" stay && cp report.json "$master.json" || return
	done
	jq -es 'map(.contenders[0].page_faults.typical) | max < 1.5 * min' \
		waitpid.json ignore.json nocldwait.json
}

check "a worker's crash is seen though SIGCHLD is ignored" \
	crash_is_refused SEGV ignore fault
check "so is an abort" crash_is_refused ABRT nocldwait abort
check "so is a crash that passes through a handler" \
	crash_is_refused SEGV ignore handle-and-fault
for master in waitpid waitid; do
	check "$master shows a crash that no handler sees" \
		crash_is_refused SEGV "$master" block-and-fault
done
check "a crash that a script hides is seen" \
	refuses 'crashes on tlsf as it does not on glibc' sh -c \
	'case $LD_PRELOAD in *libtlsf-preload*) sh -c "kill -BUS \$\$"; esac; true'
check "a failed load is explained by the crash" \
	refuses '1 crash in the first run on the baseline' \
	--ready 'test -e up' --load false "$server" ignore fault
check "a crash on the baseline too is a note, and is counted once" \
	notes 2 '^1 crash in' "${plan[@]}" "$server" waitpid fault
check "a fault that the program handles is no crash" counted_once ignore survive
check "a worker counts once, whether it is waited for or not" faults_agree
check "one that ended uncounted is a note" \
	notes 2 'leave out children.*: 1 in' "${plan[@]}" "$server" nocldwait exit
check "one that was waited for is not" \
	notes 0 'leave out' "${plan[@]}" "$server" waitpid exit
check "memory is read after the first thread has exited" \
	counted_once ignore pthread_exit
tap_done
