// SPDX-License-Identifier: MIT
/* What a vendor's start file does, for newlib with semihosting. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern char data_start[], data_end[], data_image[];
extern char __bss_start__[], __bss_end__[], stack_top[];

void initialise_monitor_handles(void);
void __libc_init_array(void);
void reset_handler(void);
int main(void);

void reset_handler(void)
{
	memcpy(data_start, data_image,
	       (uintptr_t)data_end - (uintptr_t)data_start);
	memset(__bss_start__, 0,
	       (uintptr_t)__bss_end__ - (uintptr_t)__bss_start__);
	initialise_monitor_handles();
	__libc_init_array();
	exit(main());
}

static void fault_handler(void)
{
	_Exit(EXIT_FAILURE);
}

static const void *const vectors[]
	__attribute__((used, section(".vectors"))) = {
		[0] = stack_top,
		[1] = reset_handler,
		[3] = fault_handler,
	};
