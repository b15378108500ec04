// SPDX-License-Identifier: MIT
/* Makes 1000 objects and 1000 arrays, then with any argument a huge one. */
#include <cstdint>
#include <cstdlib>
#include <new>

static volatile std::size_t huge = PTRDIFF_MAX;

int main(int argc, char **)
{
	char *volatile block;

	for (int i = 0; i < 1000; i++) {
		block = new char;
		delete block;
		block = new char[100];
		delete[] block;
	}
	if (argc == 1)
		return EXIT_SUCCESS;
	try {
		block = new char[huge];
		delete[] block;
	} catch (const std::bad_alloc &) {
		return EXIT_SUCCESS;
	}
	return EXIT_FAILURE;
}
