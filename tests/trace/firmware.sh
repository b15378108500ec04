#!/bin/bash
# SPDX-License-Identifier: MIT
# The recorder under QEMU: the size from a capture serves on that target.
# shellcheck source=helpers.sh
. "${top_srcdir:?}/tests/trace/helpers.sh"
# shellcheck source=tests/firmware/cross.sh
. "$top_srcdir/tests/firmware/cross.sh"

# The library is compiled once, as the single file, and recording in every run.
# run HEAP_SIZE MISALIGNMENT: leaves the capture in "capture".
run() {
	"$tools-gcc" "${cflags[@]}" -o image -DHEAP_SIZE="$1" -DMISALIGNMENT="$2" \
		"$here/firmware.c" "$objects"/*.o "${ldflags[@]}" || return 2
	emulate >capture
}

prepare() {
	target "$@" -O1 -DTLSF_TRACE=1 -I"$firmware/stand-in" -DWITHOUT_TRACE \
		-DINCLUDE_xTaskGetSchedulerState=1 -DconfigUSE_MALLOC_FAILED_HOOK=1
	mkdir "$objects" && (cd "$objects" && "$tools-gcc" "${cflags[@]}" -c \
		"$top_builddir"/single/tlsf{,_freertos,_picolibc,_trace}.c)
}

# serves ALIGN: and the least size is exact, since the search's last step fails.
serves() {
	local size smallest

	run 65536 0 && answers size capture ".bits == 32 and .align == $1 and .warnings == [] and
		(.pools[0] | .calls > 1700 and .cautions == [] and .buffer_align == 1)" || return
	size=$(jq '.pools[0].size' json)
	smallest=$(jq '.pools[0].smallest[0].size' json)
	run "$size" 0 && run "$size" 5 && run "$smallest" 0 || return
	run $((smallest - 16)) 0 && run $((smallest - 32)) 0
	[ $? -eq 1 ] && answers leaks capture '.pools[0].refusals | length == 1'
}

names_the_lines() {
	run 65536 0 && answers leaks capture --elf image "
		def at(\$line): .frames[0].source | endswith(\"firmware.c:\\(\$line)\");
		(.pools[0] | .live_bytes == 340 and (.live[-1].task | length > 0) and
			([.live[] | select(at($(line_of leak firmware.c))) | .blocks] | add == 10) and
			([.live[].task] | sort == [\"net \\\"rx\\\"\", \"sensor\", \"start-up\"])) and
		(.pools[1] | .made_with == 4096 and .live_blocks == 1) and
		(.pools[2].refusals[0] | .cause == \"fragmentation\" and .task == \"audio\" and
			at($(line_of refused firmware.c)) and
			(.splitters | length == 1 and (.[0] | at($(line_of splitter firmware.c)))))"
}

# The heap starts 8 bytes past a multiple of 64, and has blocks aligned to 32.
draws_the_real_heap() {
	run 65536 8 && answers plot capture -o heap.svg '.pools[0].size == 65536' >/dev/null &&
		[ "$(jq '.pools[0].columns | map(.largest) | min' json)" -eq \
			"$(sed -n 's/^least largest: //p' capture)" ]
}

run_layout() {
	"$tools-gcc" "${cflags[@]}" "$1" -DSIZE="$2" -o image "$here/layouts.c" \
		"$objects"/tlsf{,_trace}.o "${ldflags[@]}" || return 2
	emulate >trace
}

wrong_images() {
	echo 'int main(void) { return 0; }' >plain.c &&
		"$tools-gcc" "${cflags[@]}" -o plain plain.c "${ldflags[@]}" &&
		says 1 'without the recorder' leaks --elf plain "$here/version-2.capture" &&
		says 1 'did not make the capture|without the recorder' leaks --elf /bin/sh \
			"$here/version-2.capture"
}

needs_a_traced_library() {
	! "$tools-gcc" "${cflags[@]}" -UTLSF_TRACE -fsyntax-only "$lib/ports/trace.c" 2>said &&
		grep 'error.*-DTLSF_TRACE=1' said
}

# The optimiser is free to see through every call here. The library allocates
# before write() works, so the first lines are dropped.
other_ports() {
	cat >ports.c <<-'END'
		#include <stdlib.h>
		#include <string.h>
		#include <tlsf/trace.h>
		#include <unistd.h>
		void *tlsf_lwip_calloc(size_t n, size_t size);
		void *volatile kept;
		void tlsf_trace_write(const char *line, size_t length) { write(1, line, length); }
		int main(void) {
			void *aligned;
			kept = tlsf_lwip_calloc(3, 100);
			kept = strdup("some text");
			kept = posix_memalign(&aligned, 64, 20) ? NULL : aligned;
			kept = realloc(kept, 0);
			return 0;
		}
	END
	target nano -flto -DTLSF_TRACE=1 -DMEM_LIBC_MALLOC=1 -I"$firmware/stand-in" \
		-idirafter /usr/include/lwip
	"$tools-gcc" "${cflags[@]}" -o image ports.c "$lib"/*.c \
		"$lib"/ports/{libc,newlib,lwip,trace}.c "${ldflags[@]}" && emulate >capture &&
		answers leaks capture '(.warnings[0] | test("starts late")) and
			(.pools[0] | .calls == 4 and [.live[].bytes] == [300, 10])'
}

prepare cortex-m0
check "Cortex-M0: the size serves" serves 8
check "Cortex-M0: callers, tasks and a refusal" names_the_lines
check "Cortex-M0: the picture is of the real heap" draws_the_real_heap
check "Cortex-M0: the size for Conte's header is exact" is_exact run_layout -DCONTE
check "Cortex-M0: the size for a checked pool is exact" is_exact run_layout -UCONTE
check "an image that did not make the capture" wrong_images
prepare cortex-m3 -DTLSF_ALIGN=4
check "Cortex-M3, aligned to 4: the size serves" serves 4
prepare rv32imac
check "RV32: the size serves" serves 16
check "RV32: callers, tasks and a refusal" names_the_lines
check "newlib-nano and lwIP, with -flto" other_ports
check "the recorder refuses a build without its flag" needs_a_traced_library
tap_done
