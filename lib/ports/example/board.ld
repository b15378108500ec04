/* SPDX-License-Identifier: MIT */
/* A Cortex-M3 with two memories, within what QEMU's mps2-an385 has. */

MEMORY {
	FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
	RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 64K
	SDRAM (rw) : ORIGIN = 0x21000000, LENGTH = 1M
}

ENTRY(reset_handler)

SECTIONS {
	.text : {
		KEEP(*(.vectors))
		*(.text .text.* .rodata .rodata.* .ARM.extab*)
		KEEP(*(.init))
		KEEP(*(.fini))
	} > FLASH

	.ARM.exidx : {
		__exidx_start = .;
		*(.ARM.exidx*)
		__exidx_end = .;
	} > FLASH

	.init_array : {
		__init_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
		__init_array_end = .;
	} > FLASH

	.data : ALIGN(8) {
		data_start = .;
		*(.data .data.*)
		data_end = .;
	} > RAM AT > FLASH
	data_image = LOADADDR(.data);

	.bss : {
		__bss_start__ = .;
		*(.bss .bss.* COMMON)
		__bss_end__ = .;
	} > RAM
}

end = __bss_end__; /* The _sbrk of semihosting, now unused, refers to it. */
stack_size = 4K;
stack_top = ORIGIN(RAM) + LENGTH(RAM);

/* Heap 0 is the RAM between the variables and the stack. */
__heap_start = __bss_end__;
__heap_end = stack_top - stack_size;
ASSERT(__heap_start + 1K <= __heap_end, "no room for the heap")

sdram_start = ORIGIN(SDRAM);
sdram_end = ORIGIN(SDRAM) + LENGTH(SDRAM);
