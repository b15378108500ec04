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

reserve_in() {
	sed -n 's/.*TLSF_RESERVE=\([0-9]*\)M.*/\1/p' | grep -m1 .
}

measures() {
	local needed chosen

	follow Measure && needed=$(reserve_in <said) &&
		chosen=$(commands Link | reserve_in) &&
		[ "$needed" -le "$chosen" ]
}

fails_when_small() {
	follow Link 's/TLSF_RESERVE=[0-9]*M/TLSF_RESERVE=1M/' &&
		! follow Check && grep 'its TLSF_RESERVE of 1048576' said
}

fails_without_reserve() {
	follow Link 's/TLSF_RESERVE=[0-9]*M//' && ! follow Check
}

fails_without_tlsf() {
	c++ -pthread controller.o -o controller && ! follow Check
}

as_user() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# A host can refuse real-time scheduling even to those with the capability.
can_deploy() {
	has_static && cp "$(command -v chrt)" probe && chmod go+rx . probe &&
		setcap cap_sys_nice,cap_ipc_lock+ep probe &&
		as_user ./probe -f 80 true
}

# A refused lock, a refused priority and a breach would each print a line.
deploys() {
	ulimit -l 0 -r 0
	follow Deploy && chmod go+rx controller &&
		prints '' as_user ./controller 200
}

PATH=$PATH:/usr/sbin:/sbin
check 'measure: the reserve on the page is enough' measures
check 'compare' follow Compare
check_if has_static 'link' follow Link
check_if has_static 'check: no breach' follow Check
check_if can_deploy 'deploy: an ordinary user gets the lock and the priority' \
	deploys
check_if has_static 'the check fails with too small a reserve' fails_when_small
check_if has_static 'with no reserve' fails_without_reserve
check 'and on another malloc' fails_without_tlsf
tap_done
