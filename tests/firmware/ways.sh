# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The ways into a heap on Cortex-M3, and their exact figures. Sourced after
# cross.sh. HEAP_4 may name FreeRTOS's heap_4.c, to be measured as a way too.

: "${firmware:?}" "${scratch:?}" "${lib:?}"

# shellcheck disable=SC2034 # For the scripts that source this.
ways=(pool hooked mini heap newlib picolibc new freertos lwip)

# way NAME LEVEL: chooses the target, and the parts of an image.
way() {
	local kernel=(-DWAY_FREERTOS -I"$firmware/stand-in" -DWITHOUT_TRACE
		-DconfigTOTAL_HEAP_SIZE=65536 -DINCLUDE_xTaskGetSchedulerState=1
		"$firmware/stand-in/idle-kernel.c")

	# The library is the same for each C library, so it is built once.
	target cortex-m3 "$2"
	library || return
	local common=$objects
	case $1 in
	newlib | stock-nano) target nano "$2" ;;
	stock-newlib) target newlib "$2" ;;
	esac
	objects=$common
	case $1 in
	newlib | picolibc) parts=(-DWAY_LIBC "$lib"/ports/{libc,"$1"}.c) ;;
	new) parts=(-DWAY_NEW "$lib"/ports/{libc,picolibc}.c) ;;
	stock-*) parts=(-DWAY_LIBC) ;;
	freertos) parts=("${kernel[@]}" "$lib/ports/freertos.c") ;;
	regions)
		parts=("${kernel[@]}" -UconfigTOTAL_HEAP_SIZE -DWAY_REGIONS
			"$lib/ports/freertos.c")
		;;
	heap_4) parts=("${kernel[@]}" -w "${HEAP_4:?}") ;;
	lwip)
		parts=(-DWAY_LWIP -DMEM_ALIGNMENT=4 -I"$firmware/stand-in"
			-idirafter /usr/include/lwip "$lib/ports/lwip.c")
		;;
	*) parts=("-DWAY_${1^^}") ;;
	esac
}

# Prints the mean and the most of allocating, and then of freeing.
way_counts() {
	image "$firmware/replace.c" "${parts[@]}" && emulate
}

# Start-up code would bring in the allocator that is to be left out.
# shellcheck disable=SC2154 # cflags is of cross.sh.
bare_flash() {
	"${tools:?}-gcc" "${cflags[@]/rdimon/nosys}" -o "$scratch/bare" \
		-nostartfiles -Wl,-e,main,--gc-sections \
		-Wl,--defsym=end=0,--defsym=__ram_size=1M \
		"$firmware/footprint.c" "$@" "$objects"/*.o 2>"$scratch/said" ||
		! cat "$scratch/said" >&2 || return
	"$tools-size" "$scratch/bare" | awk 'NR == 2 { print $1 + $2 }'
}

# What the way adds to an image, with the C library that it calls.
way_flash() {
	local with without

	with=$(bare_flash "${parts[@]}") && without=$(bare_flash) &&
		echo $((with - without))
}
