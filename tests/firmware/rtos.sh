#!/bin/bash
# SPDX-License-Identifier: MIT
# The ports for FreeRTOS and lwIP.
# shellcheck source=tests/firmware/suite.sh
. "${top_srcdir:?}/tests/firmware/suite.sh"

lwip_headers=/usr/include/lwip
headers=(-I"$firmware/stand-in" -idirafter "$lwip_headers")
libc=("$lib"/ports/{libc,picolibc}.c)

# refuses PORT FLAG MESSAGE
refuses() {
	! "$tools-gcc" "${cflags[@]}" "${headers[@]}" -fsyntax-only "$2" \
		"$lib/ports/$1" 2>"$scratch/said" &&
		grep "#error.*$3" "$scratch/said"
}

# freertos LABEL FILE_OR_FLAG...
freertos() {
	suite "FreeRTOS, $1" "${headers[@]}" "$firmware/freertos.c" \
		"$lib/ports/freertos.c" "${@:2}"
}

target cortex-m3
freertos 'regions only'
freertos 'with libc' -DconfigTOTAL_HEAP_SIZE=8192 -DWITH_LIBC "${libc[@]}" \
	-DINCLUDE_xTaskGetSchedulerState=1
freertos 'every option' -DconfigTOTAL_HEAP_SIZE=8192 -DportBYTE_ALIGNMENT=32 \
	-DconfigAPPLICATION_ALLOCATED_HEAP=1 -DconfigUSE_MALLOC_FAILED_HOOK=1 \
	-DconfigHEAP_CLEAR_MEMORY_ON_FREE=1
for option in configSUPPORT_DYNAMIC_ALLOCATION=0 \
	configENABLE_HEAP_PROTECTOR=1 portUSING_MPU_WRAPPERS=1; do
	check "FreeRTOS: $option is refused" refuses freertos.c "-D$option" \
		'\(needs\|not supported\)'
done

check 'FreeRTOS: the port compiles before version 10.3' \
	"$tools-gcc" "${cflags[@]}" "${headers[@]}" -fsyntax-only \
	-DtskKERNEL_VERSION_MINOR=2 "$lib/ports/freertos.c"

# as_lwip MINOR REVISION: a header that comes first changes lwIP's version.
as_lwip() {
	mkdir -p "$scratch/version/lwip"
	printf '#%s\n' 'pragma GCC system_header' 'include_next <lwip/init.h>' \
		'undef LWIP_VERSION_'{MINOR,REVISION} \
		"define LWIP_VERSION_MINOR $1" "define LWIP_VERSION_REVISION $2" \
		>"$scratch/version/lwip/init.h"
}

# lwip LABEL FILE_OR_FLAG...
lwip() {
	suite "$1" "${headers[@]}" "$firmware/lwip.c" "${@:2}"
}

headers+=(-I"$scratch/version")
as_lwip 2 0
lwip 'lwIP 2.2.0' "${libc[@]}" "$lib"/ports/{lwip,freertos}.c
check 'lwIP 2.2.0: the option of 2.2.1 is refused' \
	refuses lwip.c -DMEM_CUSTOM_ALLOCATOR=1 'before lwIP 2.2.1'
as_lwip 2 1
check 'lwIP 2.2.1: the option of 2.2.0 is refused' \
	refuses lwip.c -UMEM_CUSTOM_ALLOCATOR 'from lwIP 2.2.1'
lwip 'lwIP 2.2.1, two cores, single files' -DMEM_CUSTOM_ALLOCATOR=1 \
	-DconfigNUMBER_OF_CORES=2 \
	"$top_builddir"/single/tlsf_{lwip,freertos,picolibc}.c
tap_done
