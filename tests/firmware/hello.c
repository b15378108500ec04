// SPDX-License-Identifier: MIT
/* A program that allocates only through the C library. */
#include <stdio.h>

int main(void)
{
	return printf("%s %d\n", "hello", 1) < 0;
}
