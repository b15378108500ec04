// SPDX-License-Identifier: MIT
/*
 * Makes 400 aligned and 200 plain objects, through every form of new. With any
 * argument it asks for too much instead. With -DREPLACE it defines the basic
 * aligned pair itself, and fails unless all aligned forms go through that.
 */
#include <cstdint>
#include <cstdlib>
#include <new>

static const std::align_val_t wide{ 256 };
static volatile std::size_t huge = PTRDIFF_MAX;
static int unmatched;

#ifdef REPLACE
void *operator new(std::size_t, std::align_val_t)
{
	alignas(256) static char only_block[256];

	unmatched--;
	return only_block;
}

void operator delete(void *, std::align_val_t) noexcept
{
	unmatched--;
}
#endif

static void *checked(void *block)
{
	void *volatile opaque = block;

	if (!opaque || reinterpret_cast<std::uintptr_t>(opaque) % 256)
		std::abort();
	return opaque;
}

static bool huge_is_refused()
{
	void *volatile block = operator new(huge, wide, std::nothrow);

	if (!block)
		block = operator new[](huge, std::nothrow);
	try {
		if (!block)
			block = operator new[](huge, wide);
	} catch (const std::bad_alloc &) {
		return true;
	}
	std::abort();
}

int main(int argc, char **)
{
	using std::nothrow;
	void *volatile block;

	if (argc > 1)
		return !huge_is_refused();
	for (int i = 0; i < 100; i++) {
		operator delete(checked(operator new(0, wide)), wide);
		operator delete[](checked(operator new[](9, wide)), wide);
		block = checked(operator new(9, wide, nothrow));
		operator delete(block, wide, nothrow);
		block = checked(operator new[](9, wide, nothrow));
		operator delete[](block, wide, nothrow);
		block = operator new(9, nothrow);
		operator delete(block, nothrow);
		block = operator new[](9, nothrow);
		operator delete[](block, nothrow);
	}
#ifdef REPLACE
	unmatched += 800;
#endif
	return unmatched != 0;
}
