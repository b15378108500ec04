# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Building for emulated targets and running there. A script sources this after
# tap.sh, calls target, and then image and emulate.

: "${top_srcdir:?}" "${scratch:?}"
lib=$top_srcdir/lib
export firmware=$top_srcdir/tests/firmware
example=$lib/ports/example

# picolibc_board FLASH FLASH_SIZE RAM RAM_SIZE STACK_SIZE
picolibc_board() {
	cflags+=(--specs=picolibc.specs)
	ldflags=(--oslib=semihost --crt0=semihost
		"-Wl,--defsym=__flash=$1,--defsym=__flash_size=$2"
		"-Wl,--defsym=__ram=$3,--defsym=__ram_size=$4"
		"-Wl,--defsym=__heap_end=$3+$4-$5")
}

# With a clock that counts instructions, interrupts come at repeatable points.
bare_machine() {
	emulator=("$@" -display none -monitor none -serial none -nic none
		-icount 'shift=10,sleep=off,align=off' -chardev 'stdio,id=c'
		-semihosting-config 'enable=on,target=native,chardev=c' -kernel)
}

# target NAME [FLAG...]: the C library is picolibc unless NAME says otherwise.
target() {
	cflags=(-O2 -g -Wall -Wextra -Wshadow -Wundef -Werror -D_GNU_SOURCE
		-ffunction-sections -fdata-sections -I"$lib" -I"$top_srcdir")
	case $1 in
	cortex-m3)
		tools=arm-none-eabi
		cflags+=(-mcpu=cortex-m3 -mthumb)
		picolibc_board 0 1M 0x20000000 4M 64K
		bare_machine qemu-system-arm -M mps2-an385
		;;
	cortex-m0)
		tools=arm-none-eabi
		cflags+=(-mcpu=cortex-m0 -mthumb)
		picolibc_board 0 256K 0x20000000 4M 64K
		bare_machine qemu-system-arm -M microbit \
			-global nrf51-soc.sram-size=4194304
		;;
	rv32imac | rv32im)
		tools=riscv64-unknown-elf
		cflags+=(-march="$1" -mabi=ilp32)
		picolibc_board 0x80000000 1M 0x80100000 4M 64K
		bare_machine qemu-system-riscv32 -M virt -bios none
		;;
	newlib | nano)
		tools=arm-none-eabi
		cflags+=(-mcpu=cortex-m3 -mthumb --specs=rdimon.specs)
		[ "$1" = newlib ] || cflags+=(--specs=nano.specs)
		ldflags=(-T "$example/board.ld" "$example/start.c"
			"-Wl,--gc-sections")
		bare_machine qemu-system-arm -M mps2-an385
		;;
	powerpc)
		tools=powerpc-linux-gnu
		ldflags=(-static)
		emulator=(qemu-ppc)
		;;
	esac
	cflags+=("${@:2}")
	objects=$scratch/objects-$(cksum <<<"$*" | cut -d' ' -f1)
}

# Compiles lib/*.c for the target, once.
library() {
	[ ! -e "$objects/done" ] || return 0
	mkdir -p "$objects"
	(cd "$objects" && "$tools-gcc" "${cflags[@]}" -c "$lib"/*.c && : >'done')
}

# image FILE_OR_FLAG...: links them with the library, into $scratch/image.
image() {
	rm -f "$scratch/image"
	library && "$tools-gcc" "${cflags[@]}" -o "$scratch/image" "$@" \
		"$objects"/*.o "${ldflags[@]}"
}

# QEMU warns that the board's network interface is unplugged.
emulate() {
	timeout 300 "${emulator[@]}" "$scratch/image" </dev/null 2>&1 |
		sed '/warning: nic .* has no peer/d'
}
