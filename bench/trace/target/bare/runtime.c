// SPDX-License-Identifier: MIT
/*
 * All the C library that the player needs on i386. Every x86-64 compiler takes
 * -m32, so with this no 32-bit headers or libraries have to be installed.
 */
#include "string.h"
#include "sys/mman.h"

#define SYSTEM_EXIT 1
#define SYSTEM_OLD_MMAP 90 /* It takes its arguments in an array. */
#define ERRNO_MAX 4095

int main(void);
void player_start(void);

static long system_call(long number, long argument)
{
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(argument) : "memory");
	return number;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd,
	   long offset)
{
	long arguments[] = {
		(long)address, size, protection, flags, fd, offset
	};
	long result = system_call(SYSTEM_OLD_MMAP, (long)arguments);

	return result < 0 && result >= -ERRNO_MAX ? MAP_FAILED : (void *)result;
}

/* Volatile, or the compiler would turn these loops into calls to themselves. */
void *memmove(void *to, const void *from, size_t size)
{
	volatile char *target = to;
	const char *source = from;

	if (to < from)
		for (size_t i = 0; i < size; i++)
			target[i] = source[i];
	else
		while (size--)
			target[size] = source[size];
	return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
	return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size)
{
	while (size--)
		((volatile char *)to)[size] = (char)byte;
	return to;
}

__attribute__((force_align_arg_pointer)) void player_start(void)
{
	system_call(SYSTEM_EXIT, main());
}
