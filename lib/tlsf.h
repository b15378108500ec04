/* SPDX-License-Identifier: MIT */
/*
 * libtlsf: malloc and free in bounded time. See tlsf(7).
 *
 * A pool's handle is the address of its buffer. Calls on one pool must not
 * overlap unless it has a lock; the calls that take no pool bring their own.
 * Blocks are aligned for max_align_t. No call changes errno.
 */
#ifndef TLSF_H
#define TLSF_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pools and areas */

/**
 * init_memory_pool() - Make a fresh pool in a buffer, and make it the default.
 * @size: Bytes in the buffer; 1 KiB is enough.
 * @pool: The buffer, at any address. Only its two ends are touched.
 *
 * Return: The largest request the pool can serve, or (size_t)-1.
 */
size_t init_memory_pool(size_t size, void *pool);

/* The same as init_memory_pool(), but leaves the default pool alone. */
size_t tlsf_pool_init(void *pool, size_t size);

/*
 * Makes a pool that has nothing to allocate until it is given an area. The
 * buffer holds only its records. Returns 0, or -1 if that is too small.
 */
int tlsf_pool_init_empty(void *pool, size_t size);

/**
 * add_new_area() - Give a pool more memory.
 * @area: The memory, at any address. It is joined to areas that it touches.
 * @size: Bytes in @area.
 * @pool: The pool.
 *
 * Context: Time is logarithmic in the number of areas.
 * Return: Free bytes gained, or (size_t)-1 with the pool unchanged if @area is
 * NULL, too small or overlaps the pool.
 */
size_t add_new_area(void *area, size_t size, void *pool);

/**
 * tlsf_pool_remove_area() - Take back memory given by add_new_area().
 *
 * Context: Walks the blocks of the area.
 * Return: 0, or -1 with the pool unchanged unless the memory is a free stretch
 * of what the caller gave the pool.
 */
int tlsf_pool_remove_area(void *pool, void *area, size_t size);

/**
 * destroy_memory_pool() - Unmap what the library mapped for a pool.
 *
 * A caller's buffer that never grew by mmap is left as it is, and keeps
 * serving. Any other pool ends, and stops being the default.
 */
void destroy_memory_pool(void *pool);

/* Blocks */

/**
 * malloc_ex() - Take a block from a pool in bounded time.
 * @size: Bytes wanted. 0 gives a real block.
 * @pool: Pool to take it from.
 *
 * Return: Uninitialised memory, or NULL with the pool's blocks unchanged.
 */
void *malloc_ex(size_t size, void *pool);

/* Bounded time. Ignores NULL, and reports a double free as misuse. */
void free_ex(void *ptr, void *pool);

/* NULL if @n * @size overflows or is 0. Zeroing takes time with the size. */
void *calloc_ex(size_t n, size_t size, void *pool);

/* Bounded time. NULL unless @align is a power of two. */
void *memalign_ex(size_t align, size_t size, void *pool);

/**
 * realloc_ex() - Resize a block: in place, else downwards, else by moving it.
 * @ptr: The block, or NULL to allocate.
 * @size: Bytes wanted. 0 frees the block and returns NULL.
 * @pool: The block's pool.
 *
 * Context: Bounded time, but for copying, which is done outside the lock.
 * Return: The block, or NULL with the old one untouched.
 */
void *realloc_ex(void *ptr, size_t size, void *pool);

/* The same as realloc_ex(), with the result aligned as by memalign_ex(). */
void *realloc_aligned_ex(void *ptr, size_t align, size_t size, void *pool);

/* Bytes that may be written at @ptr, all kept by realloc. 0 for NULL. */
size_t malloc_usable_size_ex(void *ptr, void *pool);

/**
 * tlsf_pool_free_deferred() - Free a block from any thread, without a lock.
 *
 * The block is queued. Each later allocation or free on the pool frees two
 * queued blocks, and a request that would otherwise fail frees them all.
 */
void tlsf_pool_free_deferred(void *pool, void *ptr);

/* Frees up to @most queued blocks now, and returns how many it freed. */
size_t tlsf_pool_reclaim(void *pool, size_t most);

/*
 * The default pool. On Linux these are safe from any thread, and with no
 * default they use a pool that grows through mmap. Elsewhere they take the
 * pool's own lock. Free and realloc accept blocks of earlier default pools.
 */

void *tlsf_malloc(size_t size);
void tlsf_free(void *ptr);
void *tlsf_realloc(void *ptr, size_t size);
void *tlsf_calloc(size_t n, size_t size);

/* Makes @pool the default, or clears it with NULL. Returns the one before. */
void *tlsf_pool_set_default(void *pool);

/* Looking inside */

/* Bytes in use, overhead included. */
size_t get_used_size(void *pool);

/* The high-water mark of get_used_size(). Not the capacity. */
size_t get_max_size(void *pool);

/* Lowers the high-water mark to the present use. */
void tlsf_pool_reset_peak(void *pool);

/*
 * The largest request that succeeds now without growing, in constant time.
 * 0 if no request does. Deferred frees count once they are reclaimed.
 */
size_t tlsf_pool_largest(void *pool);

struct tlsf_stats {
	size_t capacity; /* Bytes in all areas: used + free. */
	size_t used;	 /* As get_used_size(). */
	size_t peak;	 /* As get_max_size(). */
	size_t free;	 /* Bytes in free blocks, their headers included. */
	size_t blocks;	 /* Blocks allocated and not yet freed. */
	size_t failures; /* Requests refused for want of memory. */
};

/* Constant time. */
void tlsf_pool_stats(void *pool, struct tlsf_stats *stats);

/*
 * Calls @visit for each block in address order, with its usable size, under
 * the pool's lock. Stops at the first result other than 0, and returns it.
 * @visit must not call into the pool.
 */
int tlsf_pool_walk(void *pool,
		   int (*visit)(void *ptr, size_t size, int used,
				void *context),
		   void *context);

/* Prints the statistics and a map of the blocks through @print, as printf. */
void tlsf_pool_print(void *pool, int (*print)(const char *format, ...));

/* What tlsf_pool_check() found broken first. */
enum tlsf_damage {
	TLSF_INTACT,
	TLSF_DAMAGED_CONTROL, /* The control block, or not a pool at all. */
	TLSF_DAMAGED_AREA,    /* The record at the end of an area. */
	TLSF_DAMAGED_HEADER,  /* A block's size or flags. */
	TLSF_DAMAGED_FOOTER,  /* The size at the end of a free block. */
	TLSF_DAMAGED_MERGE,   /* Two free blocks touch. */
	TLSF_DAMAGED_LINK,    /* A free list. */
	TLSF_DAMAGED_BITMAP,  /* The index of the free lists. */
	TLSF_DAMAGED_COUNT,   /* The statistics. */
	TLSF_DAMAGED_GUARD    /* A checked pool's guard or poison. */
};

/*
 * 0, or an enum tlsf_damage. Read-only, and safe on a damaged pool.
 * TLSF_DAMAGED_GUARD is first reported as misuse, to name the block.
 */
int tlsf_pool_check(void *pool);

/*
 * Hooks. Set them before the pool is shared; NULL clears one. The first takes
 * one small block from the pool. Each setter returns 0, or -1 if there is no
 * room for that block.
 */

/* What @lock returns is handed to @unlock: room for an interrupt mask. */
int tlsf_pool_set_lock(void *pool, unsigned long (*lock)(void *context),
		       void (*unlock)(void *context, unsigned long state),
		       void *context);

/*
 * @grow is called under the lock when a request cannot be served. It returns
 * an area of at least *@size bytes and stores its size there, or returns NULL.
 */
int tlsf_pool_set_grow(void *pool, void *(*grow)(size_t *size, void *context),
		       void *context);

/* @failed is called, outside the lock, before a request returns NULL. */
int tlsf_pool_set_failure_hook(void *pool,
			       void (*failed)(size_t size, void *context),
			       void *context);

enum tlsf_misuse {
	TLSF_DOUBLE_FREE = 1,
	TLSF_REALLOC_AFTER_FREE,
	TLSF_BAD_POINTER, /* Not the start of a block of this pool. */
	TLSF_BAD_HEADER,  /* A block's header or owner was overwritten. */
	TLSF_BAD_LINK,	  /* A free list was overwritten. */
	TLSF_OVERRUN,
	TLSF_WRITE_AFTER_FREE
};

/*
 * @misused is called outside the lock, with the block's size or 0 if that is
 * unknown. If it returns, the faulty call does nothing. With no hook, Linux
 * prints one line and aborts, and bare metal traps.
 */
int tlsf_pool_set_misuse_hook(void *pool,
			      void (*misused)(enum tlsf_misuse kind, void *ptr,
					      size_t size, void *context),
			      void *context);

/**
 * tlsf_pool_set_checked() - Have a pool catch its user's mistakes.
 *
 * Overruns, writes after free, bad pointers and overwritten headers and links
 * are reported as misuse. Each block takes eight words more, and no call is
 * bounded in time. See tlsf-debug(7).
 *
 * Return: 0, or -1 if the pool has blocks out or no room for its hooks.
 */
int tlsf_pool_set_checked(void *pool);

/* Linux only */

#define TLSF_POOL_THREAD_SAFE 1u /* As tlsf_pool_set_mutex(). */
#define TLSF_POOL_PREFAULT 2u	 /* Fault memory in as it is mapped. */
#define TLSF_POOL_MLOCK 4u	 /* Fault it in and lock it, or fail. */
#define TLSF_POOL_CHECKED 8u	 /* As tlsf_pool_set_checked(). */

/**
 * tlsf_pool_create() - Make a pool that maps its own memory.
 * @initial: Bytes to map now; 0 picks a small size.
 * @limit: Most bytes to map in all, or 0 for no limit.
 * @flags: TLSF_POOL_* flags.
 *
 * Return: The pool, for destroy_memory_pool(), or NULL. Unlike the other
 * calls, a failure sets errno: EINVAL, or what mmap or mlock said.
 */
void *tlsf_pool_create(size_t initial, size_t limit, unsigned int flags);

/*
 * Lets a caller's pool grow by mapping up to @limit bytes in all (0: no limit).
 * @flags are those of tlsf_pool_create(). Returns 0 or -1.
 */
int tlsf_pool_set_mmap(void *pool, size_t limit, unsigned int flags);

/* Locks the pool with a priority-inheritance mutex. Returns 0 or -1. */
int tlsf_pool_set_mutex(void *pool);

/* Returns free pages to the system, and says how many bytes they cover. */
size_t tlsf_pool_trim(void *pool);

#ifdef __cplusplus
}
#endif

#endif
