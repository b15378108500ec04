// SPDX-License-Identifier: MIT
/* Loads and unloads a library, and leaves a block behind every other time. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	static char buffer[4096];

	for (int round = 0; round < 4; round++) {
		void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
		size_t (*init)(size_t size, void *pool);
		void *(*take)(size_t size);

		if (!library)
			return 1;
		init = dlsym(library, "init_memory_pool");
		take = dlsym(library, "tlsf_malloc");
		init(sizeof(buffer), buffer);
		if (round % 2 && !take(100))
			return 1;
		dlclose(library);
	}
	return 0;
}
