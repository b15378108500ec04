/* SPDX-License-Identifier: MIT */
/* A machine instruction, reduced to where it can go next. */
#ifndef BOUND_INSTRUCTION_H
#define BOUND_INSTRUCTION_H

#include <fnmatch.h>
#include <stdbool.h>
#include <stdint.h>

enum flow {
	FLOW_NEXT,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_TRAP,
	FLOW_REPEAT, /* A loop in one instruction. */
	FLOW_KERNEL,
	FLOW_OPAQUE /* Data, or an instruction that may wait. */
};

/* The instructions of one function lie in an array, in address order. */
struct instruction {
	uint64_t address;
	const char *function;
	const char *source; /* FILE:LINE without the folder, or "". */
	const char *text;
	bool first, last; /* Of its function. */
	enum flow flow;
	bool conditional;
	bool indirect;
	uint64_t target; /* Of a direct jump or call. */
};

/* These set the members from flow on. Call them in address order. */
void decode_x86(struct instruction *instruction, const char *mnemonic,
		const char *operands);
void decode_aarch64(struct instruction *instruction, const char *mnemonic,
		    const char *operands);
void decode_thumb(struct instruction *instruction, const char *mnemonic,
		  const char *operands);

/* @pattern is a shell pattern, with ksh's extensions. */
static inline bool matches(const char *text, const char *pattern)
{
	return !fnmatch(pattern, text, FNM_EXTMATCH);
}

#endif
