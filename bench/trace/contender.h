/* SPDX-License-Identifier: MIT */
/*
 * A TLSF in a shared object. Ours is loaded and called just as the others are,
 * so the programs that use this are not linked to it.
 */
#ifndef TRACE_CONTENDER_H
#define TRACE_CONTENDER_H

#include "play.h"

enum interface {
	INTERFACE_LIBTLSF,
	INTERFACE_MASMANO, /* The classic calls alone. */
	INTERFACE_CONTE,
	INTERFACE_TARGET, /* Ours for 32 bits, in a program: see target.h. */
	INTERFACE_IDLE	  /* Calls that do nothing, to time the replay loop. */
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
	char *program;	    /* These two are for a target. */
	unsigned int align; /* Of its blocks. */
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
