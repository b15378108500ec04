// SPDX-License-Identifier: MIT
/*
 * Usage: warm MIB
 * A virtual machine's host may take free pages back, and is slow to return
 * them. This touches so many and exits, so that the next program finds them
 * backed.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
	size_t size = argc == 2 ? strtoul(argv[1], NULL, 10) << 20 : 0;
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu bytes", size);
	madvise((void *)memory, size, MADV_HUGEPAGE);
	for (size_t at = 0; at < size; at += 4096)
		memory[at] = 1;
	return EXIT_SUCCESS;
}
