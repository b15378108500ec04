// SPDX-License-Identifier: MIT
/* An image that only allocates and frees by the way of way.h, or not at all. */
#include "way.h"

#define CALL_WITH(function, ...) function(__VA_ARGS__)
#define CALL(call) CALL_WITH(call)

int main(void)
{
	way_start();
#ifdef WAY_ALLOC
	void *volatile block = CALL(WAY_ALLOC(24));

	CALL(WAY_FREE(block));
#endif
	return 0;
}
