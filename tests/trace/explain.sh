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
			[[8192, 70, []], [4096, 80, []], [12192, 90, []]]' &&
		jq -e "(.pools[0].live[0] | $(at heap)) and (.pools[1].live[0] | $(at mini))" json
}

hooks() {
	says 0 wrote record -o trace "$holder" hooks &&
		answers leaks trace "$own_pool"' | .refusals |
			map(.cause) == ["no memory", "no memory", "no memory"] and
			.[1].free < 8000 and .[2].bytes == 50000'
}

endings() {
	says 0 ': 3 calls by' record -o trace "$holder" endings &&
		answers leaks trace '[.pools[] | [.calls, .live_bytes]] == [[1, 0], [1, 0], [1, 30]]'
}

shared_pool() {
	says 0 wrote record -o trace "$holder" shared &&
		answers size trace '.pools | length == 1 and .[0].peak_live == 12100 and
			.[0].cautions == []' &&
		answers leaks trace ".pools[0].live | length == 12 and all($(at child))"
}

splitters_make_room() {
	local seed pool address offsets tried=0

	for seed in {1..16}; do
		says 0 wrote record -o trace "$holder" crowd "$seed" &&
			ADDR2LINE=true says 0 refused leaks trace || return
		offsets=()
		pool=$(sed -n 's/^Process.*: pool //p' out)
		while read -r address; do
			offsets+=($((address - pool)))
		done < <(sed -nE 's/.* bytes at (0x[0-9a-f]+) .*/\1/p' out)
		"$holder" crowd "$seed" "${offsets[@]}" || return
		tried=$((tried + (${#offsets[@]} > 0)))
	done
	[ $tried -ge 10 ]
}

run_layout() {
	"${cc[@]}" "$1" -DSIZE="$2" -I"$top_srcdir/lib" -o layouts "$here/layouts.c" \
		-L"$libs" -ltlsf -Wl,-rpath,"$libs" || return 2
	timeout 60 "$tool" record -o trace ./layouts
}

deeply_bound_plug_in() {
	cat >deep.c <<-'END'
		#include <dlfcn.h>
		int main(int argc, char **argv) {
			void *holder = dlopen("./holder.so", RTLD_NOW | RTLD_DEEPBIND);
			return ((int (*)(int, char **))dlsym(holder, "main"))(argc, argv); }
	END
	"${cc[@]}" -shared -o holder.so holder.o -L"$libs" -ltlsf -Wl,-rpath,"$libs" &&
		"${cc[@]}" -o deep deep.c &&
		says 0 'pool calls not recorded.*RTLD_DEEPBIND' record -o trace ./deep endings &&
		says 1 '"error": "the trace has no answer' size --json trace
}

no_half_object() {
	! "$tool" plot --json -o none/p.png held >json && [ ! -s json ]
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

# changes_nothing SED_SCRIPT
changes_nothing() {
	head -n -1 "$capture" >log && answers leaks log . && mv json plain &&
		sed -i "$1" log && answers leaks log . && cmp json plain
}

losses_of_one_run() {
	sed 40,44d "$capture" | head -n -1 | cat - "$capture" >log &&
		answers leaks log '[.pools[] | select(.cautions | any(test("missing"))).process] |
			unique == [1]'
}

check "record prints JSON" jq -e '.calls > 10 and .status == 0 and .warnings == []' recorded
check "live blocks by caller and task" live_blocks
check "each refusal has its cause, and the block in the way" refusals
check "without the blocks in the way, the request fits" splitters_make_room
check "refusals before a hook frees or exits, and by an empty pool" hooks
check "a pool that is gone has no live blocks" endings
check "a shared pool has every process's calls" shared_pool
check "the size for Conte's header is exact" is_exact run_layout -DCONTE
check "the size for a checked pool is exact" is_exact run_layout -UCONTE
check "a plug-in that goes around the recorder is noticed" deeply_bound_plug_in
check "an error leaves no JSON" no_half_object
check "an image that is no ELF file" says 1 'not an ELF file' leaks -e "$capture" "$capture"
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
check "lines that come twice" changes_nothing '30h; 31,60H; 60G'
check "lines out of order" changes_nothing '30{h;d}; 32G'
check "a prompt after the capture" changes_nothing '$ a me@host:~/src$ '
check "records are missing from one run only" losses_of_one_run
tap_done
