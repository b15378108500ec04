#!/bin/bash
# SPDX-License-Identifier: MIT
# tlsf-trace leaks and plot, JSON, captures, and what must not pass in silence.
# shellcheck source=helpers.sh
. "${top_srcdir:?}/tests/trace/helpers.sh"

libs=$top_builddir/lib/.libs
capture=$here/version-2.capture
holder="./it's \`a\` <h>"

"${cc[@]}" -g -D_GNU_SOURCE -fPIC -I"$top_srcdir/lib" -c "$here/holder.c"
"${cc[@]}" -o "$holder" holder.o -L"$libs" -ltlsf -Wl,-rpath,"$libs"
"$tool" record -o held --json "$holder" >recorded 2>/dev/null

# at WORD: a filter for a caller on the line of holder.c with that comment.
at() {
	echo "(.frames[0].source | endswith(\"holder.c:$(line_of "$1" holder.c)\"))"
}

own_pool='.pools[] | select(.made_with == 32768)'

live_blocks() {
	answers leaks held "$own_pool | .live_bytes == 324 and (.live | length == 2) and
		(.live[0] | .blocks == 3 and .task == \"a\\\"b\" and $(at leak) and
			.frames[0].function == \"listener\") and .live[0].tid != .live[1].tid" &&
		says 0 '^ +300 +3  \[a"b [0-9]+\] listener at .*holder.c:[0-9]+$' leaks held
}

refusals() {
	answers leaks held "$own_pool | .refusals |
		map(.cause) == [\"fragmentation\", \"no memory\", \"alignment\"] and
		(.[0] | .times == 2 and .largest < 17000 and .free > 27000 and $(at refused) and
			.splitter_count == 1 and (.splitters[0] | .bytes == 24 and $(at splitter)))" &&
		says 0 'it would fit where 1 block stood' leaks held
}

rebuilt_program() {
	cp "$holder" copy && says 0 wrote record -o trace ./copy && touch copy &&
		says 0 'copy: it is gone, or has changed' leaks trace &&
		grep 'copy+0x' out && ! grep holder.c out
}

# The second plug-in is loaded where the first had been.
unloaded_plug_ins() {
	local name

	for name in first second; do
		printf 'void *malloc(__SIZE_TYPE__);\nint run(void) { return !malloc(77); }\n' >$name.c
		"${cc[@]}" -g -shared -fPIC -o $name.so $name.c || return
	done
	cat >host.c <<-'END'
		#include <dlfcn.h>
		static int run(void *library) {
			return ((int (*)(void))dlsym(library, "run"))() || dlclose(library); }
		int main(void) { return run(dlopen("./first.so", RTLD_NOW)) ||
			run(dlopen("./second.so", RTLD_NOW)); }
	END
	"${cc[@]}" -o host host.c && says 0 wrote record -o trace ./host &&
		says 0 '77 +1 .* run at /.*/first.c:2' leaks trace &&
		grep -E '77 +1 .* run at /.*/second.c:2' out
}

sized_frees() {
	says 0 wrote record -o trace "$holder" sized-frees &&
		answers size trace '.pools[0] | .calls == 40 and .peak_live == 1000 and .cautions == []'
}

heaps() {
	says 0 wrote record -o trace "$holder" heaps &&
		answers leaks trace '[.pools[] | select(.pool != "malloc") |
			[.made_with, .live_bytes, .cautions]] ==
			[[8192, 70, []], [4096, 80, []], [12192, 90, []]]'
}

static_library() {
	"${cc[@]}" -s -o private holder.o "$libs/libtlsf.a" "$@" &&
		says 0 'pool calls not recorded.*tlsf::shared' record -o trace ./private &&
		says 1 'caution: its calls were not recorded' size trace
}

two_word_sizes() {
	local wide

	answers size held -P malloc '.pools | length == 1' && answers size held '.bits' &&
		wide=$(jq "$own_pool | .size" json) &&
		answers size held --bits 32 --align 8 \
			".bits == 32 and ($own_pool | .size > 27324 and .size < $wide)"
}

pictures() {
	says 0 'drawn in .*32768 bytes' plot held -o "it's \`x\`.png" &&
		[ "$(head -c 4 "it's \`x\`.png" | tail -c 3)" = PNG ] &&
		answers plot held -o p.svg '.pools[0].columns | length == 10 and
			(map(.live) | max == 27324) and .[-1].refused and (.[0].refused | not) and
			.[-1].largest < 17000 and .[-1].largest > 9000' &&
		grep -F "it's \`a\` ?h?, pool" p.svg && grep 'request refused' p.svg
}

# As a terminal logs it: prompts, time stamps, carriage returns and other output.
terminal_log() {
	answers leaks "$capture" '.warnings | length == 1' && mv json plain &&
		sed 's/^/~$ [12:00:01] /; s/$/\r\nhello ~world\r/' "$capture" | head -n -1 >log &&
		answers leaks log . && cmp json plain
}

# damaged SED_SCRIPT PATTERN
damaged() {
	sed "$1" "$capture" >log && says 0 "$2" leaks log && grep 'live at the end' out
}

check "record prints JSON" jq -e '.calls > 10 and .status == 0 and .warnings == []' recorded
check "live blocks by caller and task" live_blocks
check "each refusal has its cause, and the block in the way" refusals
check "a program built again gives no wrong lines" rebuilt_program
check "callers in plug-ins that were unloaded" unloaded_plug_ins
check "no addr2line" eval 'ADDR2LINE=none says 0 "cannot find none" leaks held'
check "version 1 has leaks but no callers" says 0 'version 1 has no callers' \
	leaks "$here/version-1.trace"
check "free_sized and its kin are seen" sized_frees
check "heaps, the mini heap and an empty pool are seen" heaps
if [ -e "$libs/libtlsf.a" ]; then
	check "a stripped program with libtlsf.a is noticed" static_library \
		-Wl,--exclude-libs,libtlsf.a
	check "so is one at a fixed address" static_library -no-pie
else
	skip "a program with libtlsf.a" "not built"
fi
if [ -e "$top_builddir/bench/trace/target/.libs/player32" ]; then
	check "a 32-bit target needs less" two_word_sizes
	check "a capture names its target" answers size "$capture" '.bits == 32 and .align == 8'
else
	skip "32-bit targets" "no CC32"
fi
check "--bits 32 has no one alignment" says 2 'needs --align' size -b 32 held
check "a bad alignment" says 2 "not '12'" size --align 12 held
check "a pool that is not there" says 1 "on a pool '0x5'" leaks -P 0x5 held
check "replay prints JSON" answers replay -n 1 "$capture" '.pools[0].times[0].size > 0'
check "pictures, whatever the names" pictures
check "a picture of an unknown kind" says 2 'ends in .png or .svg' plot -o p.pdf held
check "a capture in a terminal's log" terminal_log
check "a capture that starts late" damaged 1,20d 'lacks the first 20 records'
check "a capture with lost bytes" damaged '30s/....$//; 40,44d' 'lacks 6 records'
check "a capture that ends abruptly" damaged '$ s/.....$//' 'ends abruptly'
check "a target that starts again" damaged "50r $capture
	50q" 'started 2 times'
tap_done
