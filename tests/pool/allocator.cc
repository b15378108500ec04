// SPDX-License-Identifier: MIT
/* <tlsf/allocator.hpp> behind the standard containers. */
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <tlsf/allocator.hpp>
#include <vector>

#include "../support/tap.h"

namespace
{

struct pool {
	char buffer[64 * 1024];

	pool()
	{
		tlsf_pool_init(buffer, sizeof(buffer));
	}

	struct tlsf_stats stats()
	{
		struct tlsf_stats result;

		tlsf_pool_stats(buffer, &result);
		return result;
	}
};

template <class T> using vector = std::vector<T, tlsf::allocator<T>>;

bool is_aligned(const void *ptr, size_t align)
{
	return !(reinterpret_cast<uintptr_t>(ptr) % align);
}

template <class Call> bool throws_bad_alloc(Call call)
{
	try {
		call();
	} catch (const std::bad_alloc &) {
		return true;
	}
	return false;
}

void test_containers()
{
	pool home;
	tlsf::allocator<int> allocator(home.buffer);
	{
		std::list<int, tlsf::allocator<int>> list(10, 1, allocator);
		vector<int> numbers(100, 1, allocator);
		auto shared = std::allocate_shared<int>(allocator, 1);

		require(home.stats().blocks == 12);
		require(list.get_allocator() ==
			tlsf::allocator<char>(allocator));
	}
	require(!home.stats().blocks && !tlsf_pool_check(home.buffer));
}

void test_two_pools()
{
	pool one, other;
	vector<int> a(1, 1, tlsf::allocator<int>(one.buffer));
	vector<int> b(2, 2, tlsf::allocator<int>(other.buffer));

	require(a.get_allocator() != b.get_allocator());
	a = b;
	require(a.get_allocator().pool() == one.buffer);
	a.swap(b);
	require(a.get_allocator().pool() == other.buffer);
	a = std::move(b);
	require(one.stats().blocks == 1 && !other.stats().blocks);
}

void test_alignment()
{
	struct alignas(512) wide {
		char byte;
	};
	pool home;
	vector<wide> items(3, tlsf::allocator<wide>(home.buffer));
	tlsf::memory_resource resource(home.buffer);

	require(is_aligned(items.data(), 512));
	require(is_aligned(resource.allocate(1, 4096), 4096));
}

void test_failure()
{
	pool home;
	tlsf::allocator<int> allocator(home.buffer);
	tlsf::memory_resource resource(home.buffer);

	require(throws_bad_alloc([&] { allocator.allocate(1 << 20); }));
	require(throws_bad_alloc(
		[&] { allocator.allocate(SIZE_MAX / 4 + 2); }));
	require(throws_bad_alloc([&] { return resource.allocate(1 << 20); }));
	require(home.stats().failures == 3 && !home.stats().blocks);
}

void test_resource()
{
	pool home, other;
	tlsf::memory_resource resource(home.buffer);
	{
		std::pmr::vector<std::pmr::string> words(&resource);

		words.emplace_back(100, 'x');
		require(home.stats().blocks == 2);
	}
	require(!home.stats().blocks && resource.pool() == home.buffer);
	require(resource.is_equal(resource));
	require(!resource.is_equal(tlsf::memory_resource(other.buffer)));
}

} // namespace

int main()
{
	tap_run("containers allocate from the pool", test_containers);
	tap_run("blocks stay with their pool across containers",
		test_two_pools);
	tap_run("over-aligned types", test_alignment);
	tap_run("failure and overflow throw bad_alloc", test_failure);
	tap_run("the memory resource reaches nested containers", test_resource);
	return tap_done();
}
