/* SPDX-License-Identifier: MIT */
/*
 * Comes before the library's source, to build it as firmware would. The
 * alignment is a variable, so that one player serves every TLSF_ALIGN. That
 * takes out the assertions, which every other build makes.
 */
#undef __linux__

extern unsigned int target_align;

#define TLSF_ALIGN target_align
#define _Static_assert(...)
