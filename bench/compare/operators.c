// SPDX-License-Identifier: MIT
/*
 * Part of the stopwatch module: C++'s new and delete. Some allocators define
 * them themselves, while for the others they call the C functions. To time the
 * same calls for every contender, send them all that way, and let the forms
 * call each other as the standard says, since a program may replace just one.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"
#define NEW_OBJECT "_Znw" SIZE
#define NEW_ARRAY "_Zna" SIZE
#define DELETE_OBJECT "_ZdlPv"
#define DELETE_ARRAY "_ZdaPv"

/* A name that means our definition even if the program has replaced it. */
#define OURS(symbol) __attribute__((alias(symbol)))

void *new_object(size_t size) __asm__(NEW_OBJECT);
void *new_array(size_t size) __asm__(NEW_ARRAY);
void *new_nothrow_object(size_t size,
			 const void *tag) __asm__(NEW_OBJECT NOTHROW);
void *new_nothrow_array(size_t size,
			const void *tag) __asm__(NEW_ARRAY NOTHROW);
void *new_aligned_object(size_t size,
			 size_t alignment) __asm__(NEW_OBJECT ALIGNED);
void *new_aligned_array(size_t size,
			size_t alignment) __asm__(NEW_ARRAY ALIGNED);
void *
new_aligned_nothrow_object(size_t size, size_t alignment,
			   const void *tag) __asm__(NEW_OBJECT ALIGNED NOTHROW);
void *
new_aligned_nothrow_array(size_t size, size_t alignment,
			  const void *tag) __asm__(NEW_ARRAY ALIGNED NOTHROW);

void delete_object(void *block) __asm__(DELETE_OBJECT);
void delete_array(void *block) __asm__(DELETE_ARRAY);
void delete_sized_object(void *block, size_t size) __asm__(DELETE_OBJECT SIZE);
void delete_sized_array(void *block, size_t size) __asm__(DELETE_ARRAY SIZE);
void delete_nothrow_object(void *block,
			   const void *tag) __asm__(DELETE_OBJECT NOTHROW);
void delete_nothrow_array(void *block,
			  const void *tag) __asm__(DELETE_ARRAY NOTHROW);
void delete_aligned_object(void *block,
			   size_t alignment) __asm__(DELETE_OBJECT ALIGNED);
void delete_aligned_array(void *block,
			  size_t alignment) __asm__(DELETE_ARRAY ALIGNED);
void delete_aligned_sized_object(
	void *block, size_t size,
	size_t alignment) __asm__(DELETE_OBJECT SIZE ALIGNED);
void delete_aligned_sized_array(
	void *block, size_t size,
	size_t alignment) __asm__(DELETE_ARRAY SIZE ALIGNED);
void delete_aligned_nothrow_object(
	void *block, size_t alignment,
	const void *tag) __asm__(DELETE_OBJECT ALIGNED NOTHROW);
void delete_aligned_nothrow_array(
	void *block, size_t alignment,
	const void *tag) __asm__(DELETE_ARRAY ALIGNED NOTHROW);

static void *allocate(size_t size)
{
	return malloc(size ? size : 1);
}

/* aligned_alloc() could need the size rounded, which is another request. */
static void *allocate_aligned(size_t size, size_t alignment)
{
	void *block;

	if (alignment < sizeof(void *))
		alignment = sizeof(void *);
	if (posix_memalign(&block, alignment, size ? size : 1))
		return NULL;
	return block;
}

/* C can neither throw nor catch, so the next library does that for us. */
static void *find_operator(void **cache, const char *symbol)
{
	void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);

	if (!function) {
		function = dlsym(RTLD_NEXT, symbol);
		__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	}
	return function;
}

void *new_object(size_t size)
{
	static void *cache;
	__typeof__(new_object) *throwing_new;
	void *block = allocate(size);

	if (block)
		return block;
	throwing_new = find_operator(&cache, NEW_OBJECT);
	if (!throwing_new)
		abort();
	return throwing_new(size);
}

void *new_array(size_t size)
{
	return new_object(size);
}

void *new_aligned_object(size_t size, size_t alignment)
{
	static void *cache;
	__typeof__(new_aligned_object) *throwing_new;
	void *block = allocate_aligned(size, alignment);

	if (block)
		return block;
	throwing_new = find_operator(&cache, NEW_OBJECT ALIGNED);
	if (!throwing_new)
		abort();
	return throwing_new(size, alignment);
}

void *new_aligned_array(size_t size, size_t alignment)
{
	return new_aligned_object(size, alignment);
}

static __typeof__(new_object) our_object OURS(NEW_OBJECT);
static __typeof__(new_array) our_array OURS(NEW_ARRAY);
static __typeof__(new_aligned_object) our_aligned_object
OURS(NEW_OBJECT ALIGNED);
static __typeof__(new_aligned_array) our_aligned_array OURS(NEW_ARRAY ALIGNED);

/* Through volatile, or the compiler would decide this before the loader has. */
static bool is_replaced(void *volatile in_use, void *volatile ours)
{
	return in_use != ours;
}

/*
 * A nothrow form is its throwing form, with the exception caught. That can be
 * cut short only if the throwing form is ours, and only while it succeeds.
 */
static void *new_nothrow(size_t size, const void *tag, bool is_array)
{
	static void *cache[2];
	__typeof__(new_nothrow_object) *catching_new;
	bool replaced = is_replaced(new_object, our_object) ||
			(is_array && is_replaced(new_array, our_array));
	void *block = replaced ? NULL : allocate(size);

	if (block)
		return block;
	catching_new =
		find_operator(&cache[is_array], is_array ? NEW_ARRAY NOTHROW :
							   NEW_OBJECT NOTHROW);
	if (catching_new)
		return catching_new(size, tag);
	return replaced ? (is_array ? new_array : new_object)(size) : NULL;
}

static void *new_aligned_nothrow(size_t size, size_t alignment, const void *tag,
				 bool is_array)
{
	static void *cache[2];
	__typeof__(new_aligned_nothrow_object) *catching_new;
	bool replaced =
		is_replaced(new_aligned_object, our_aligned_object) ||
		(is_array && is_replaced(new_aligned_array, our_aligned_array));
	void *block = replaced ? NULL : allocate_aligned(size, alignment);

	if (block)
		return block;
	catching_new = find_operator(&cache[is_array],
				     is_array ? NEW_ARRAY ALIGNED NOTHROW :
						NEW_OBJECT ALIGNED NOTHROW);
	if (catching_new)
		return catching_new(size, alignment, tag);
	if (!replaced)
		return NULL;
	return (is_array ? new_aligned_array : new_aligned_object)(size,
								   alignment);
}

void *new_nothrow_object(size_t size, const void *tag)
{
	return new_nothrow(size, tag, false);
}

void *new_nothrow_array(size_t size, const void *tag)
{
	return new_nothrow(size, tag, true);
}

void *new_aligned_nothrow_object(size_t size, size_t alignment, const void *tag)
{
	return new_aligned_nothrow(size, alignment, tag, false);
}

void *new_aligned_nothrow_array(size_t size, size_t alignment, const void *tag)
{
	return new_aligned_nothrow(size, alignment, tag, true);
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

void delete_nothrow_object(void *block, const void *tag)
{
	(void)tag;
	delete_object(block);
}

void delete_nothrow_array(void *block, const void *tag)
{
	(void)tag;
	delete_array(block);
}

void delete_aligned_object(void *block, size_t alignment)
{
	(void)alignment;
	free(block);
}

void delete_aligned_array(void *block, size_t alignment)
{
	delete_aligned_object(block, alignment);
}

void delete_aligned_sized_object(void *block, size_t size, size_t alignment)
{
	(void)size;
	delete_aligned_object(block, alignment);
}

void delete_aligned_sized_array(void *block, size_t size, size_t alignment)
{
	(void)size;
	delete_aligned_array(block, alignment);
}

void delete_aligned_nothrow_object(void *block, size_t alignment,
				   const void *tag)
{
	(void)tag;
	delete_aligned_object(block, alignment);
}

void delete_aligned_nothrow_array(void *block, size_t alignment,
				  const void *tag)
{
	(void)tag;
	delete_aligned_array(block, alignment);
}
