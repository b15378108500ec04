// SPDX-License-Identifier: MIT
/*
 * The allocator is compiled for ThreadSanitizer, which makes it call one of the
 * functions below at each access. These stand in for the sanitizer's own, and
 * follow each line as if every thread had a core with an endless cache.
 */
#include "lines.h"

#include <stdbool.h>
#include <stdint.h>

#define LINE_BYTES 64
#define SLOT_BITS 22

static struct line {
	uintptr_t number;
	unsigned int writer;
	bool read_by_another;
} lines[1 << SLOT_BITS];

static __thread unsigned int this_thread;
static size_t moved;

static struct line *line_at(const volatile void *address)
{
	uintptr_t number = (uintptr_t)address / LINE_BYTES;
	size_t slot = number * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);

	while (lines[slot].number && lines[slot].number != number)
		slot = (slot + 1) % (1 << SLOT_BITS);
	lines[slot].number = number;
	return &lines[slot];
}

static void note_read(const volatile void *address)
{
	struct line *line = this_thread ? line_at(address) : NULL;

	if (line && line->writer != this_thread)
		line->read_by_another = true;
}

static bool take(const volatile void *address)
{
	struct line *line = line_at(address);
	bool was_elsewhere = line->writer && (line->writer != this_thread ||
					      line->read_by_another);

	line->writer = this_thread;
	line->read_by_another = false;
	return was_elsewhere;
}

static void note_write(const volatile void *address)
{
	if (this_thread)
		moved += take(address);
}

void lines_enter(unsigned int thread)
{
	this_thread = thread;
}

void lines_take(const void *address)
{
	take(address);
}

size_t lines_moved(void)
{
	return moved;
}

/* Declares and begins the function that the compiler calls as __tsan_NAME. */
#define HOOK(type, name, ...)                                   \
	type hook_##name(__VA_ARGS__) __asm__("__tsan_" #name); \
	type hook_##name(__VA_ARGS__)

#define ACCESS_HOOKS(bytes)                           \
	HOOK(void, read##bytes, const void *address)  \
	{                                             \
		note_read(address);                   \
	}                                             \
	HOOK(void, write##bytes, const void *address) \
	{                                             \
		note_write(address);                  \
	}

/* The memory orders, which follow the arguments named here, are ignored. */
#define UPDATE_HOOK(bits, name, builtin)                                  \
	HOOK(uint##bits##_t, atomic##bits##_##name, uint##bits##_t *word, \
	     uint##bits##_t value)                                        \
	{                                                                 \
		note_write(word);                                         \
		return builtin(word, value, __ATOMIC_SEQ_CST);            \
	}

#define SWAP_HOOK(bits, strength)                                              \
	HOOK(int, atomic##bits##_compare_exchange_##strength,                  \
	     uint##bits##_t *word, uint##bits##_t *seen, uint##bits##_t value) \
	{                                                                      \
		note_write(word);                                              \
		return __atomic_compare_exchange_n(word, seen, value, false,   \
						   __ATOMIC_SEQ_CST,           \
						   __ATOMIC_SEQ_CST);          \
	}

#define ATOMIC_HOOKS(bits)                                                    \
	HOOK(uint##bits##_t, atomic##bits##_load, const uint##bits##_t *word) \
	{                                                                     \
		note_read(word);                                              \
		return __atomic_load_n(word, __ATOMIC_SEQ_CST);               \
	}                                                                     \
	UPDATE_HOOK(bits, store, __atomic_exchange_n)                         \
	UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                      \
	UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                      \
	UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                      \
	UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                        \
	SWAP_HOOK(bits, strong)                                               \
	SWAP_HOOK(bits, weak)

#define IDLE_HOOK(name)        \
	HOOK(void, name, void) \
	{                      \
	}

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
ACCESS_HOOKS(_range)
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)
IDLE_HOOK(init)
IDLE_HOOK(func_entry)
IDLE_HOOK(func_exit)
IDLE_HOOK(atomic_signal_fence)
IDLE_HOOK(atomic_thread_fence)
