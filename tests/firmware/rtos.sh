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

right=-UMEM_CUSTOM_ALLOCATOR
wrong=-DMEM_CUSTOM_ALLOCATOR=1
if ! grep -qE 'define LWIP_VERSION_MINOR +1$' "$lwip_headers/lwip/init.h"; then
	read -r right wrong <<<"$wrong $right"
fi
suite lwIP "${headers[@]}" "$right" "$firmware/lwip.c" "${libc[@]}" \
	"$lib"/ports/{lwip,freertos}.c
check "lwIP: another version's option is refused" \
	refuses lwip.c "$wrong" 'lwIP 2.2'
tap_done
