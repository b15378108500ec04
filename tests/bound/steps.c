// SPDX-License-Identifier: MIT
/*
 * Prints the most instructions that malloc_ex(), free_ex() and memalign_ex()
 * took in random calls on x86-64.
 */
#include <err.h>
#include <stdio.h>

#include "../support/random.h"
#include "tlsf.h"
#include "trap.h"

#define CALLS 2000
#define SLOTS 64

static _Alignas(16) char pool[1 << 20];
static long worst_malloc, worst_free, worst_memalign;

static __attribute__((noinline)) void *counted(long *worst, void *function,
					       uintptr_t a, uintptr_t b)
{
	void *(*call)(uintptr_t, uintptr_t, void *) = function;
	void *result;

	step_through(function);
	result = call(a, b, pool);
	if (steps > *worst)
		*worst = steps;
	return result;
}

static __attribute__((naked)) void hundred_steps(void)
{
	__asm__(".rept 99\n\tnop\n\t.endr\n\tret");
}

static void random_run(size_t pool_size, unsigned int bits)
{
	void *blocks[SLOTS] = { 0 };
	uint64_t seed = bits;

	tlsf_pool_init(pool, pool_size);
	for (int call = 0; call < CALLS; call++) {
		void **block = &blocks[random_below(&seed, SLOTS)];
		size_t size = random_size(&seed, 2, bits);

		tlsf_pool_reset_peak(pool);
		if (*block) {
			counted(&worst_free, free_ex, (uintptr_t)*block,
				(uintptr_t)pool);
			*block = NULL;
		} else if (random_below(&seed, 4)) {
			*block = counted(&worst_malloc, malloc_ex, size,
					 (uintptr_t)pool);
		} else {
			*block = counted(&worst_memalign, memalign_ex,
					 1u << random_below(&seed, 12), size);
		}
	}
}

int main(void)
{
	long calibration = 0;

	counted(&calibration, hundred_steps, 0, 0);
	if (calibration != 100)
		errx(1, "counted %ld steps in 100 instructions", calibration);
	random_run(16 << 10, 11);
	random_run(sizeof(pool), 17);
	printf("%ld %ld %ld\n", worst_malloc, worst_free, worst_memalign);
	return 0;
}
