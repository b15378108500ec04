#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-trace record loses nothing, and says so when it cannot record.
# shellcheck source=helpers.sh
. "${top_srcdir:?}/tests/trace/helpers.sh"

# count NUMBER PATTERN: of lines in "calls".
count() {
	grep -v '#' calls
	[ "$(grep -cE "$2" calls)" -eq "$1" ]
}

every_call() {
	record everything && diff "$here/everything.txt" calls
}

threads() {
	record threads && sed -i '/: malloc/,$d' calls &&
		count 1 'pool of 131072, peak [1-4][0-9]{3}, .* strays 0' &&
		count 40000 '^malloc #[0-3] 24$' &&
		count 40000 '^realloc #[0-3] 1000$' && count 40000 '^free #[0-3]$'
}

# ends_by WAY STATUS MESSAGE
ends_by() {
	says "$2" "$3" record -o trace "$subject" ends-by "$1" &&
		says 0 "$3" size trace && grep -E 'peak live +4242 ' out
}

daemon() {
	record daemon && count 1 'peak 21, inherited 1,'
}

killed_children() {
	record kills-children && count 100000 '^malloc #0 777$'
}

sheds_everything() {
	record sheds-everything && count 100000 '^malloc #0 55$'
}

recorder_killed() {
	"$tool" record -o lost "$subject" kills-recorder |
		timeout 60 cat >out
	grep survived out && [ ! -e lost ] && says 1 'truncated|empty' size lost.*
}

# shellcheck disable=SC2016 # The inner shell expands these.
passes_signal_on() {
	says 143 'ended by signal 15' record -o trace -- \
		sh -c 'kill $PPID; exec sleep 60' && says 0 'sh \(pid' size trace
}

# shellcheck disable=SC2016
leaves_command_alone() {
	local output

	output=$(echo in | LD_PRELOAD=libm.so.6 "$tool" record -o trace \
		sh -c 'cat; echo "$1 ${LD_PRELOAD##*[: ]}"' sh '-o "b  c"') &&
		[ "$output" = $'in\n-o "b  c" libm.so.6' ]
}

static_program() {
	echo old >trace
	says 125 'statically linked' record -o trace ./static &&
		[ "$(cat trace*)" = old ]
}

# escapes PATTERN COMMAND
escapes() {
	says 0 "not recorded: .*$1" record -o trace sh -c "$2" &&
		says 0 'lacks calls by 1 of the programs' size trace
}

own_operator_new() {
	cat >allocator.c <<-'END'
		void *__libc_malloc(unsigned long);
		void *malloc(unsigned long size) { return __libc_malloc(size); }
		void _Znwm(void) {}
		void _Znwj(void) {}
	END
	"${cc[@]}" -shared -fPIC -o allocator.so allocator.c &&
		LD_PRELOAD=./allocator.so escapes 'serves them without malloc' :
}

# Two plug-ins, loaded privately: one uses libtlsf.so, and one has Conte's calls.
plug_ins() {
	cat >ours.c <<-'END'
		#include <tlsf.h>
		int run(void) { return !tlsf_malloc(123); }
	END
	cat >theirs.c <<-'END'
		void *tlsf_create_with_pool(void *, unsigned long);
		char *tlsf_malloc(void *, unsigned long);
		static _Alignas(16) char pool[4096];
		int run(void) { return tlsf_malloc(tlsf_create_with_pool(pool,
			sizeof(pool)), 8) != pool + 1024; }
	END
	cat >host.c <<-'END'
		#include <dlfcn.h>
		static int run(const char *name) {
			return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "run"))(); }
		int main(void) { return run("./ours.so") || run("./theirs.so"); }
	END
	"${cc[@]}" -shared -fPIC -o ours.so ours.c -I"$top_srcdir/lib" \
		-L"$top_builddir/lib/.libs" -ltlsf &&
		"${cc[@]}" -shared -fPIC -o theirs.so theirs.c -DCONTE "$here/peer.c" &&
		"${cc[@]}" -o host host.c &&
		LD_LIBRARY_PATH=$top_builddir/lib/.libs \
			says 0 wrote record -o trace ./host &&
		"$dump" trace >calls && count 1 '^tlsf_' && count 1 'built-in, peak 123,'
}

through_link_and_pipe() {
	echo old >real && ln -s real link &&
		says 0 wrote record -o link "$subject" daemon && [ -L link ] &&
		"$dump" real &&
		"$tool" record -o /dev/stdout "$subject" daemon | "$dump" /dev/stdin
}

# The ring fits under the limit, and the trace does not.
failed_write() {
	echo old >trace
	ulimit -f 7000
	# shellcheck disable=SC2016
	says 125 'cannot write trace: File too large' record -o trace sh -c \
		'for i in 1 2 3 4 5; do "$0" sheds-everything; done' "$subject" &&
		[ "$(cat trace*)" = old ]
}

check "every call, on every pool, across fork and exec" every_call
check "threads that reuse each other's addresses" threads
check "a program that ends by _exit" ends_by _exit 3 'failed with status 3'
check "a program that ends by SIGKILL" ends_by kill 137 'ended by signal 9'
check "a child that outlives the command" daemon
check "children killed in the middle of a call" killed_children
check "a program that drops its environment and descriptors" sheds_everything
check "the command survives the recorder" recorder_killed
check "a signal is passed on, and the trace kept" passes_signal_on
check "input, arguments and LD_PRELOAD reach the command" leaves_command_alone
check "plug-ins with libtlsf.so and with another TLSF" plug_ins
check "output through a link and a pipe" through_link_and_pipe
check "a failed write keeps the old file" failed_write
if "${cc[@]}" -static -o static -xc - <<<'int main(void) { return 0; }'; then
	check "a static program is named, and the old file kept" static_program
	check "a static child is named" escapes 'static is statically' ./static
else
	skip "a static program" "no static libc"
fi
check "a child without LD_PRELOAD is named" escapes 'true was started with' \
	'env -i true'
check "an allocator with its own operator new is noticed" own_operator_new
check "a missing command" says 127 'cannot run no-such: No such' \
	record -o trace no-such
check "a missing folder" says 125 'cannot write no/trace: No such' \
	record -o no/trace true
check "no output file" says 2 'needs -o FILE' record true
check "no command" says 2 'needs a command' record -o trace --
tap_done
