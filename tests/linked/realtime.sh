# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Follows tlsf-realtime(7), by running the commands of the installed page.
# shellcheck source=linked.sh
. "${top_srcdir:?}/tests/linked/linked.sh"

page=$mandir/man7/tlsf-realtime.7

# commands HEADING: the lines in bold under it, without their prompts.
commands() {
	awk -v heading="$1" '
		/^\.S[HS]/ { inside = substr($0, 5) == heading }
		inside && sub(/^[$>] \\fB/, "")' "$page" | unescape |
		sed "s|/usr/local/share/doc/libtlsf|$docdir|"
}

# follow HEADING [SED-SCRIPT]: what the commands print is left in "said".
follow() {
	commands "$1" | sed "${2-}" >step && test -s step || return
	bash -e step 2>&1 | tee said
}

c++() {
	# shellcheck disable=SC2086 # CXX may hold options.
	command $CXX -Wall -Wextra -Werror "$@"
}

# The step that says sudo runs only as root.
sudo() {
	"$@"
}
export -f c++ sudo

# The largest size in the text, in bytes.
pool_in() {
	grep -oP 'TLSF_THREAD_RESERVE=(control:)?\K\d+[KM]' | numfmt --from=iec |
		sort -n | tail -n 1
}

measures() {
	local needed chosen

	follow Measure && needed=$(pool_in <said) &&
		chosen=$(commands Link | pool_in) && [ "$needed" -le "$chosen" ]
}

fails_when_small() {
	follow Link 's/control:[0-9]*M/control:1K/' &&
		! follow Check && grep 'its TLSF_THREAD_RESERVE of 1024' said
}

fails_without_pool() {
	follow Link 's/TLSF_THREAD_RESERVE=[^"]*//' && ! follow Check
}

# The program has lost the allocator, but a child of its still has it.
ignores_a_child() {
	follow Link && mv controller child &&
		printf '%s\n' '#!/bin/sh' './child 50' 'true' >controller &&
		chmod +x controller && ! follow Check &&
		grep ' thread=control ' stats.* && rm controller
}

# Other compilers and flags may give other figures, but the tool has to run.
proves() {
	follow Prove
	grep -E '^malloc |tlsf-bound: .* in ' said
}

fails_without_tlsf() {
	c++ -pthread controller.o -o controller && ! follow Check
}

as_user() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# A host can refuse real-time scheduling even to those with the capability.
can_deploy() {
	cp "$(command -v chrt)" probe && chmod go+rx . probe &&
		setcap cap_sys_nice,cap_ipc_lock+ep probe &&
		as_user ./probe -f 80 true
}

# A refused lock, a refused priority and a breach would each print a line.
deploys() {
	ulimit -l 0 -r 0
	follow Deploy && chmod -R go+rX controller "$prefix" &&
		prints '' as_user ./controller 200
}

PATH=$PATH:/usr/sbin:/sbin
check 'measure: the pool on the page is enough' measures
check 'compare' follow Compare
check 'link' follow Link
check_with objdump 'prove' proves
check 'check: no breach' follow Check
check_if can_deploy 'deploy: an ordinary user gets the lock and the priority' \
	deploys
check 'the check fails with too small a pool' fails_when_small
check 'with no pool' fails_without_pool
check "on another process's line" ignores_a_child
check 'and on another malloc' fails_without_tlsf
tap_done
