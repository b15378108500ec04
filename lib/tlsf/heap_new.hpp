/* SPDX-License-Identifier: MIT */
/*
 * new (index) T and new (index) T[n], for <tlsf/heap.h>, which includes this.
 * They give a null pointer on failure, and plain delete releases the object.
 */
#ifndef TLSF_HEAP_NEW_HPP
#define TLSF_HEAP_NEW_HPP

extern "C++" {
#include <new>

#ifdef __linux__
/* delete would hand the block to the C library's allocator. */
void *operator new(size_t size, int index) = delete;
void *operator new[](size_t size, int index) = delete;
#else
TLSF_WRAPPER inline void *operator new(size_t size, int index) noexcept
{
	return tlsf_heap_new_plain(index, size);
}

TLSF_WRAPPER inline void *operator new[](size_t size, int index) noexcept
{
	return tlsf_heap_new_plain(index, size);
}

/* These are called only when a constructor throws. */
inline void operator delete(void *ptr, int index) noexcept
{
	tlsf_heap_free(index, ptr);
}

inline void operator delete[](void *ptr, int index) noexcept
{
	tlsf_heap_free(index, ptr);
}

#ifdef __cpp_aligned_new
TLSF_WRAPPER inline void *operator new(size_t size, std::align_val_t align,
				       int index) noexcept
{
	return tlsf_heap_new(index, static_cast<size_t>(align), size);
}

TLSF_WRAPPER inline void *operator new[](size_t size, std::align_val_t align,
					 int index) noexcept
{
	return tlsf_heap_new(index, static_cast<size_t>(align), size);
}

inline void operator delete(void *ptr, std::align_val_t, int index) noexcept
{
	tlsf_heap_free(index, ptr);
}

inline void operator delete[](void *ptr, std::align_val_t, int index) noexcept
{
	tlsf_heap_free(index, ptr);
}
#endif
#endif
}

#endif
