/* SPDX-License-Identifier: MIT */
/*
 * A TLSF in a shared object. Ours is loaded and called just as the others are,
 * so the programs that use this are not linked to it.
 */
#ifndef TRACE_CONTENDER_H
#define TRACE_CONTENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <tlsf.h>

enum interface {
	INTERFACE_LIBTLSF,
	INTERFACE_MASMANO, /* The classic calls alone. */
	INTERFACE_CONTE,
	INTERFACE_IDLE /* Calls that do nothing, to time the replay loop. */
};

/* Masmano's interface has the first group. */
struct libtlsf_calls {
	typeof(&init_memory_pool) init;
	typeof(&add_new_area) add_area;
	typeof(&malloc_ex) malloc;
	typeof(&calloc_ex) calloc;
	typeof(&realloc_ex) realloc;
	typeof(&free_ex) free;

	typeof(&memalign_ex) memalign;
	typeof(&realloc_aligned_ex) realloc_aligned;
	typeof(&tlsf_pool_free_deferred) free_deferred;
	typeof(&tlsf_pool_reclaim) reclaim;
	typeof(&tlsf_malloc) default_malloc;
	typeof(&tlsf_calloc) default_calloc;
	typeof(&tlsf_realloc) default_realloc;
	typeof(&tlsf_free) default_free;
	typeof(&tlsf_pool_set_default) set_default;
	typeof(&tlsf_pool_set_failure_hook) set_failure_hook;
	typeof(&tlsf_pool_stats) stats;
	typeof(&tlsf_pool_create) create;
	typeof(&destroy_memory_pool) destroy;
};

struct conte_calls {
	void *(*create)(void *buffer, size_t size);
	void *(*add_pool)(void *pool, void *area, size_t size);
	void *(*malloc)(void *pool, size_t size);
	void *(*memalign)(void *pool, size_t align, size_t size);
	void *(*realloc)(void *pool, void *block, size_t size);
	void (*free)(void *pool, void *block);
};

struct contender {
	const char *name;
	enum interface interface;
	/* Outside these, other TLSFs print or crash instead of failing. */
	size_t least_pool;
	size_t most_pool;
	struct libtlsf_calls call;
	struct conte_calls conte;
};

struct contenders {
	struct contender *all; /* Ours comes first. */
	size_t count;
	int name_width;
};

extern const struct contender idle_contender;

/* Loads ours and the @count named in @paths, or exits with a message. */
void contenders_load(struct contenders *contenders, char **paths, size_t count);

/* Returns a fresh pool's handle, or NULL. */
void *contender_make_pool(const struct contender *contender, void *buffer,
			  size_t size);

/* Call this before the last pool's buffer is put to another use. */
void contender_drop_pool(const struct contender *contender);

bool contender_add_area(const struct contender *contender, void *pool,
			void *area, size_t size);

#endif
