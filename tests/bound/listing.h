/* SPDX-License-Identifier: MIT */
/* A program's instructions, reduced to where each can go next. */
#ifndef BOUND_LISTING_H
#define BOUND_LISTING_H

#include <stdbool.h>
#include <stdio.h>

enum flow {
	FLOW_NEXT,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_END,    /* A return, or a trap. */
	FLOW_REPEAT, /* A loop in one instruction. */
	FLOW_OPAQUE  /* Data, or a way into the kernel. */
};

/* Source functions, each called by or inlined into the one before. */
#define FRAMES_MOST 32

struct frames {
	const char *names[FRAMES_MOST];
	size_t count;
};

struct instruction {
	unsigned long address;
	const char *function;
	const char *source; /* FILE:LINE without the folder, or "". */
	const char *text;
	const struct frames *frames; /* Whole only with objdump's --inlines. */
	enum flow flow;
	bool conditional;
	bool indirect;
	unsigned long target; /* Of a direct jump or call. */
};

struct listing {
	struct instruction *instructions; /* In address order. */
	size_t count;
};

/* Reads what `objdump -dl --no-show-raw-insn` prints for a linked program. */
struct listing listing_read(FILE *input);

/* NULL if no instruction starts at @address. */
const struct instruction *listing_find(const struct listing *listing,
				       unsigned long address);

void frames_push(struct frames *frames, const char *name);

/* Returns @memory, or ends the program if that is NULL. */
void *allocated(void *memory);

/* These set the members from flow on. Call them in address order. */
void decode_x86(struct instruction *instruction, const char *mnemonic,
		const char *operands);
void decode_thumb(struct instruction *instruction, const char *mnemonic,
		  const char *operands);

/* @pattern is a shell pattern, with ksh's extensions. */
bool matches(const char *text, const char *pattern);

#endif
