// SPDX-License-Identifier: MIT
/*
 * Part of the stopwatch module. Some allocators define C++'s new and delete
 * themselves, while for the others these call malloc and free. To time the
 * same calls for every contender, send them all that way, and let the forms
 * call each other as the standard says, since a program may replace just one.
 */
#include <dlfcn.h>
#include <stdlib.h>

#if __SIZEOF_SIZE_T__ == 8
#define MANGLED_SIZE_T "m"
#else
#define MANGLED_SIZE_T "j"
#endif
#define NEW_OBJECT "_Znw" MANGLED_SIZE_T

void *new_object(size_t size) __asm__(NEW_OBJECT);
void *new_array(size_t size) __asm__("_Zna" MANGLED_SIZE_T);
void delete_object(void *block) __asm__("_ZdlPv");
void delete_array(void *block) __asm__("_ZdaPv");
void delete_sized_object(void *block,
			 size_t size) __asm__("_ZdlPv" MANGLED_SIZE_T);
void delete_sized_array(void *block,
			size_t size) __asm__("_ZdaPv" MANGLED_SIZE_T);

void *new_object(size_t size)
{
	void *(*throwing_new)(size_t size);
	void *block = malloc(size ? size : 1);

	if (block)
		return block;
	throwing_new = dlsym(RTLD_NEXT, NEW_OBJECT);
	if (!throwing_new)
		abort();
	return throwing_new(size);
}

void *new_array(size_t size)
{
	return new_object(size);
}

void delete_object(void *block)
{
	free(block);
}

void delete_array(void *block)
{
	delete_object(block);
}

void delete_sized_object(void *block, size_t size)
{
	(void)size;
	delete_object(block);
}

void delete_sized_array(void *block, size_t size)
{
	(void)size;
	delete_array(block);
}
