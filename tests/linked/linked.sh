# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the tests here: installs the package, and builds programs on it.
# shellcheck source=../support/prefix.sh
. "${top_srcdir:?}/tests/support/prefix.sh"

sources=$top_srcdir/tests/linked
unset "${!TLSF_@}"
ulimit -c 0

if ! command -v pkg-config >/dev/null; then
	echo '1..0 # SKIP no pkg-config'
	exit
fi
if ! run_make install >install.log 2>&1; then
	sed 's/^/# /' install.log
	echo 'Bail out! make install failed'
	exit 1
fi

read -ra cflags < <(pkg-config --cflags tlsf-malloc)
read -ra libs < <(pkg-config --libs tlsf-malloc)
read -ra static_libs < <(pkg-config --static --libs tlsf-malloc)

has_static() {
	test -e "$libdir/libtlsf-malloc.a"
}

# check_if CONDITION NAME COMMAND...: CONDITION is a command of one word.
check_if() {
	if "$1" >/dev/null 2>&1; then
		check "${@:2}"
	else
		skip "$2" "not $1"
	fi
}

# link_as shared|archive|static|static-pie COMMAND...
# "archive" is the static library in a dynamic program.
link_as() {
	case $1 in
	shared) "${@:2}" "${libs[@]}" -Wl,-rpath,"$libdir" ;;
	archive) "${@:2}" -Wl,-Bstatic "${static_libs[@]}" -Wl,-Bdynamic ;;
	*) "${@:2}" "-$1" "${static_libs[@]}" ;;
	esac
}

# check_as KIND NAME COMMAND...: skips the kinds that were not built.
check_as() {
	if [ "$1" = shared ]; then
		check "$1: $2" "${@:3}"
	else
		check_if has_static "$1: $2" "${@:3}"
	fi
}

# build_subject KIND PROGRAM FLAG...
build_subject() {
	link_as "$1" "${cc[@]}" "${strict[@]}" "${cflags[@]}" -fno-builtin \
		-fPIE -pthread -o "$2" "${@:3}" "$sources/subject.c"
}

# prints PATTERN COMMAND...: it succeeds, and its whole output matches.
prints() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	echo "$output"
	[[ $status = 0 && $output =~ ^$1$ ]]
}
