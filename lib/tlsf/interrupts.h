/* SPDX-License-Identifier: MIT */
/*
 * A lock that masks interrupts, for tlsf_pool_set_lock() and tlsf_heap_lock.
 * See tlsf_interrupts_lock(3).
 *
 * It nests, works in a handler, and keeps out only its own core. The caller is
 * privileged: on RISC-V, in machine mode. TLSF_HAS_INTERRUPT_LOCK says whether
 * this processor has one.
 */
#ifndef TLSF_INTERRUPTS_H
#define TLSF_INTERRUPTS_H

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define TLSF_HAS_INTERRUPT_LOCK 1

static inline unsigned long tlsf_interrupts_lock(void *context)
{
	unsigned long primask;

	(void)context;
	__asm__ volatile("mrs %0, primask\n\tcpsid i"
			 : "=r"(primask)
			 :
			 : "memory");
	return primask;
}

static inline void tlsf_interrupts_unlock(void *context, unsigned long state)
{
	(void)context;
	__asm__ volatile("msr primask, %0" : : "r"(state) : "memory");
}

#elif defined(__riscv) && !defined(__linux__)
#define TLSF_HAS_INTERRUPT_LOCK 1

/*
 * These clear and set bit 3, MIE, of mstatus. They are spelled with .insn since
 * assemblers differ on whether -march=rv32imac includes the CSR instructions.
 */
static inline unsigned long tlsf_interrupts_lock(void *context)
{
	unsigned long mstatus;

	(void)context;
	__asm__ volatile(".insn i 0x73, 7, %0, x8, 0x300" /* csrrci */
			 : "=r"(mstatus)
			 :
			 : "memory");
	return mstatus & 8;
}

static inline void tlsf_interrupts_unlock(void *context, unsigned long state)
{
	(void)context;
	__asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" /* csrs */
			 :
			 : "r"(state)
			 : "memory");
}

#else
#define TLSF_HAS_INTERRUPT_LOCK 0
#endif

#endif
