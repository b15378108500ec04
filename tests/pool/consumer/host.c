// SPDX-License-Identifier: MIT
/* Succeeds if neither plug-in sees the other's default pool, or the host's. */
#include <tlsf.h>

int plugin_one(void);
int plugin_other(void);

int main(void)
{
	static char pool[4096];

	init_memory_pool(sizeof(pool), pool);
	for (int round = 0; round < 2; round++) {
		if (!plugin_one() || !plugin_other())
			return 1;
	}
	return tlsf_pool_set_default(NULL) != pool;
}
