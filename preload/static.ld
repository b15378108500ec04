/* SPDX-License-Identifier: MIT */
/*
 * The partial link of the static library. It joins the sections of each kind,
 * so that they stay together in the program, and marks their ends for
 * os/image.c. A mark is hidden, as that file declares it.
 */
SECTIONS
{
	.text.tlsf 0 : {
		image_text = .;
		*(.text .text.*)
		image_text_end = .;
	}
	.rodata.tlsf 0 : {
		image_rodata = .;
		*(.rodata .rodata.* .srodata .srodata.*)
		image_rodata_end = .;
	}
	.data.rel.ro.tlsf 0 : {
		image_relro = .;
		*(.data.rel.ro .data.rel.ro.*)
		image_relro_end = .;
	}
	.data.tlsf 0 : {
		image_data = .;
		*(.data .data.* .sdata .sdata.*)
		image_data_end = .;
	}
	/* The small variables first, so that they share a page. */
	.bss.tlsf 0 : {
		image_bss = .;
		*(.bss .sbss .sbss.* COMMON)
		*(.bss.*)
		image_bss_end = .;
	}
}
