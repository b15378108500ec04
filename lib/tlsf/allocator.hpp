/* SPDX-License-Identifier: MIT */
/*
 * A pool behind the C++ containers. See tlsf::allocator(3).
 *
 * Neither class owns its pool, which must outlive all that is allocated in it.
 * The allocator needs C++11 and the memory resource C++17.
 */
#ifndef TLSF_ALLOCATOR_HPP
#define TLSF_ALLOCATOR_HPP

#include <cstddef>
#include <cstdlib>
#include <new>
#include <type_traits>
#if __cplusplus >= 201703L
#include <memory_resource>
#endif

#include "../tlsf.h"

/* Inlined at -O0 too, so that tlsf-trace sees who called it. */
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
#define TLSF_WRAPPER __attribute__((__always_inline__))
#else
#define TLSF_WRAPPER
#endif

namespace tlsf
{

namespace detail
{

TLSF_WRAPPER inline void *allocate(void *pool, std::size_t count,
				   std::size_t size, std::size_t align)
{
	/* The pool refuses, counts and reports a size that is too large. */
	const std::size_t most = static_cast<std::size_t>(-1);
	void *block = memalign_ex(
		align, count > most / size ? most : count * size, pool);

	if (block)
		return block;
#ifdef __cpp_exceptions
	throw std::bad_alloc();
#else
	std::abort();
#endif
}

} // namespace detail

template <class T> class allocator
{
public:
	using value_type = T;

	/* So that moving or swapping a container takes constant time. */
	using propagate_on_container_move_assignment = std::true_type;
	using propagate_on_container_swap = std::true_type;

	explicit allocator(void *handle) noexcept : pool_(handle)
	{
	}

	template <class U>
	allocator(const allocator<U> &other) noexcept : pool_(other.pool())
	{
	}

	TLSF_WRAPPER T *allocate(std::size_t count)
	{
		return static_cast<T *>(
			detail::allocate(pool_, count, sizeof(T), alignof(T)));
	}

	void deallocate(T *block, std::size_t) noexcept
	{
		free_ex(block, pool_);
	}

	void *pool() const noexcept
	{
		return pool_;
	}

private:
	void *pool_;
};

template <class T, class U>
bool operator==(const allocator<T> &a, const allocator<U> &b) noexcept
{
	return a.pool() == b.pool();
}

template <class T, class U>
bool operator!=(const allocator<T> &a, const allocator<U> &b) noexcept
{
	return !(a == b);
}

#if __cplusplus >= 201703L
class memory_resource : public std::pmr::memory_resource
{
public:
	explicit memory_resource(void *handle) noexcept : pool_(handle)
	{
	}

	void *pool() const noexcept
	{
		return pool_;
	}

private:
	void *do_allocate(std::size_t size, std::size_t align) override
	{
		return detail::allocate(pool_, size, 1, align);
	}

	void do_deallocate(void *block, std::size_t, std::size_t) override
	{
		free_ex(block, pool_);
	}

	/* By identity, like the standard resources: that needs no RTTI. */
	bool do_is_equal(
		const std::pmr::memory_resource &other) const noexcept override
	{
		return this == &other;
	}

	void *pool_;
};
#endif

} // namespace tlsf

#endif
