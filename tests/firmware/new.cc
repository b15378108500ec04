// SPDX-License-Identifier: MIT
/* C++ new (index), with a libc port. Exits with 0 if all is well. */
#include <stdint.h>
#include <tlsf.h>
#include <tlsf/heap.h>

static char memory[4096];
static int alive;

template <size_t align> struct alignas(align) counted {
	explicit counted(bool throws = false)
	{
		if (throws)
			throw 0;
		alive++;
	}

	~counted()
	{
		alive--;
	}
};

static bool is_placed(const void *object, size_t align)
{
	uintptr_t address = reinterpret_cast<uintptr_t>(object);

	return address - reinterpret_cast<uintptr_t>(memory) < sizeof(memory) &&
	       address % align == 0;
}

template <typename type> static bool comes_and_goes(int index)
{
	int unused = heap_space_unused(index);
	type *one = new (index) type;
	type *three = new (index) type[3];
	/* GCC for Arm puts such an array 8 bytes into its block, always. */
	bool good =
		is_placed(one, alignof(type)) && alive == 4 &&
		is_placed(reinterpret_cast<char *>(three) - 8, alignof(type));

	delete one;
	delete[] three;
	try {
		delete new (index) type(true);
		good = false;
	} catch (int) {
	}
	if (new (-1) type || new (index) type[sizeof(memory)])
		return false;
	return good && !alive && heap_space_unused(index) == unused;
}

int main() /* NOLINT(bugprone-exception-escape): all are caught */
{
	int index = heap_install(memory, sizeof(memory), 1);

	delete new (0) int;
	return !comes_and_goes<counted<4>>(index) ||
	       !comes_and_goes<counted<128>>(index) || tlsf_pool_check(memory);
}
