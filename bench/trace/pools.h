/* SPDX-License-Identifier: MIT */
/* What one process of a trace did with each of its pools. */
#ifndef TRACE_POOLS_H
#define TRACE_POOLS_H

#include "addresses.h"
#include "reader.h"
#include "script.h"

/* A file that the process had mapped as code. */
struct module {
	uint64_t start;
	uint64_t end;
	uint64_t offset;   /* Of @start, in the file. */
	uint64_t modified; /* The file's time, in nanoseconds. */
	char *path;
	uint32_t guest; /* As in struct origin. */
};

/* Who made a call. All zero in a trace of version 1. */
struct origin {
	uint64_t caller;
	uint64_t task;
	uint32_t modules; /* How many the process had by then. */
	uint32_t guest;	  /* Another process that shares the pool, or 0. */
};

/* The block that a slot of the script holds. */
struct tenant {
	uint64_t address; /* 0 if there is none. */
	uint64_t size;
	struct origin origin;
	uint64_t lost_before; /* Records, by the time that it was made. */
};

/* What is live in a pool at the record being read, and so at the end. */
struct ledger {
	uint64_t bytes;
	uint32_t blocks;
	uint32_t spares;
	uint64_t lowest; /* The span that blocks have ever had, by address. */
	uint64_t highest;
	uint32_t *spare_slots;
	struct tenant *tenants; /* One for each slot. */
};

#define REFUSALS_EXPLAINED 16
#define SPLITTERS_KEPT 8

/* The first request that was refused to one caller in one task. */
struct refusal {
	struct origin origin;
	uint64_t times;
	uint64_t size;
	unsigned int shift;
	size_t after_calls;
	bool has_figures; /* The next two, which the pool itself gave. */
	uint64_t free;
	uint64_t largest;
	bool is_split; /* In one piece, the free bytes would have served. */
	/* The fewest neighbouring blocks without which it would have fitted. */
	size_t splitter_count;
	struct tenant splitters[SPLITTERS_KEPT];
};

struct pool {
	uint64_t address; /* Or POOL_MALLOC, or POOL_BUILT_IN. */
	uint64_t made_with;
	uint64_t first_area; /* The first that was added, and its size. */
	uint64_t first_area_size;
	unsigned int traits; /* Of enum pool_trait. */
	bool has_ended;	     /* It was unmapped, or made into another pool. */
	uint64_t times_made;
	uint64_t refused;   /* Requests that failed while recording. */
	size_t *refused_at; /* For each, the calls before it. */
	uint64_t largest_refused;
	struct refusal *refusals;
	size_t refusal_count;
	uint64_t strays;       /* Frees and resizes of blocks never seen. */
	uint64_t unseen_frees; /* Blocks whose address was handed out again. */
	size_t calls; /* That took, resized or freed a block, as recorded. */
	size_t inherited_calls;
	size_t inherited; /* Calls of the script made before the fork. */
	bool used;	  /* By this process, and not only its parent. */
	bool has_owners;  /* Some blocks have a word that names their pool. */
	bool unseen;	  /* Its calls could not be recorded. */
	struct script script;
	struct ledger ledger;
};

struct pools {
	struct pool *pool;
	size_t count;
	struct module *modules;
	size_t module_count;
	struct addresses tasks; /* A task's "pool" counts into the names. */
	char (*task_names)[TRACE_NAME_MAX + 1];
	uint64_t lost_records;
};

/* Call pools_release() afterwards, whatever the result. */
enum trace_error trace_pools(const struct trace *trace,
			     const struct process *process,
			     struct pools *pools);
void pools_release(struct pools *pools);

/* NULL if the trace does not name it. */
const char *pools_task_name(const struct pools *pools, uint64_t task);

/* refusals.c: notes a RECORD_REFUSED. False if out of memory. */
bool refusal_note(struct pool *pool, const struct trace_record *record,
		  struct origin origin, struct target source);

#endif
