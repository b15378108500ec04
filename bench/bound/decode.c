// SPDX-License-Identifier: MIT
/* Which instructions can change the flow of control, as objdump spells them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instruction.h"

#define X86_PREFIX "@(bnd|notrack|lock|data16|addr32|[c-gs]s|rex*)"
#define THUMB_CONDITION "@(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"

/* A direct operand reads "ADDRESS <symbol>". */
static void transfer(struct instruction *instruction, enum flow flow,
		     const char *operand)
{
	instruction->flow = flow;
	instruction->indirect = !matches(operand, "+([0-9a-f]) <*");
	instruction->target = strtoull(operand, NULL, 16);
}

void decode_x86(struct instruction *instruction, const char *mnemonic,
		const char *operands)
{
	char next[32];
	int length;

	if (matches(mnemonic, X86_PREFIX) &&
	    sscanf(operands, "%31s %n", next, &length) == 1) {
		decode_x86(instruction, next, operands + length);
	} else if (matches(mnemonic, "ret?(q)")) {
		instruction->flow = FLOW_RETURN;
	} else if (matches(mnemonic, "@(ud[012]|hlt|int3)")) {
		instruction->flow = FLOW_TRAP;
	} else if (matches(mnemonic, "rep*")) {
		instruction->flow = FLOW_REPEAT;
	} else if (matches(mnemonic, "call?(q)")) {
		transfer(instruction, FLOW_CALL, operands);
	} else if (matches(mnemonic, "@(j|loop|xbegin)*")) {
		transfer(instruction, FLOW_JUMP, operands);
		instruction->conditional = !matches(mnemonic, "jmp?(q)");
	} else if (matches(mnemonic, "@(sys|int)*")) {
		instruction->flow = FLOW_KERNEL;
	} else if (matches(mnemonic, "@([il]ret|lcall|ljmp|[.(])*")) {
		instruction->flow = FLOW_OPAQUE;
	}
}

/* The label of a compare-and-branch follows its registers and constants. */
static const char *last_operand(const char *operands)
{
	const char *comma = memrchr(operands, ',', strcspn(operands, "<"));

	return comma ? comma + 1 + strspn(comma + 1, " ") : operands;
}

void decode_aarch64(struct instruction *instruction, const char *mnemonic,
		    const char *operands)
{
	/* A ret names its register only if that is not the link register. */
	if (matches(mnemonic, *operands ? "reta[ab]*" : "ret?(a[ab])")) {
		instruction->flow = FLOW_RETURN;
	} else if (matches(mnemonic, "@(brk|udf)")) {
		instruction->flow = FLOW_TRAP;
	} else if (matches(mnemonic, "@(bl|blr?(a[ab]?(z)))")) {
		transfer(instruction, FLOW_CALL, operands);
	} else if (matches(mnemonic, "@(b|br?(a[ab]?(z))|ret)")) {
		transfer(instruction, FLOW_JUMP, operands);
	} else if (matches(mnemonic, "@(b?(c).*|cb*|tb?(n)z)")) {
		transfer(instruction, FLOW_JUMP, last_operand(operands));
		instruction->conditional = true;
	} else if (matches(mnemonic, "@(cpy?(f)|set?(g))[pme]*")) {
		instruction->flow = FLOW_REPEAT;
	} else if (matches(mnemonic, "@(svc|hvc|smc)")) {
		instruction->flow = FLOW_KERNEL;
	} else if (matches(mnemonic, "@(.|eret|drps|dcps|hlt|wf[ei])*")) {
		instruction->flow = FLOW_OPAQUE;
	}
}

static bool thumb_returns(const char *name, const char *operands)
{
	return (matches(name, "bx") && matches(operands, "lr")) ||
	       (matches(name, "pop") && matches(operands, "*pc}")) ||
	       (matches(name, "ldmia") && matches(operands, "sp!, *pc}")) ||
	       (matches(name, "ldr") && matches(operands, "pc, \\[sp], #4"));
}

void decode_thumb(struct instruction *instruction, const char *mnemonic,
		  const char *operands)
{
	static size_t if_then_left;
	size_t length = strcspn(mnemonic, ".");
	char name[32];

	/* The name is the mnemonic without its condition and width. */
	if (if_then_left || matches(mnemonic, "b" THUMB_CONDITION "?(.?)")) {
		if_then_left -= !!if_then_left;
		instruction->conditional = true;
		length -= 2;
	}
	snprintf(name, sizeof(name), "%.*s", (int)length, mnemonic);

	if (matches(name, "it*([te])")) {
		if_then_left = length - 1;
	} else if (thumb_returns(name, operands)) {
		instruction->flow = FLOW_RETURN;
	} else if (matches(name, "udf")) {
		instruction->flow = FLOW_TRAP;
	} else if (matches(name, "bl?(x)")) {
		transfer(instruction, FLOW_CALL, operands);
	} else if (matches(name, "cb?(n)z")) {
		transfer(instruction, FLOW_JUMP, strchr(operands, ' ') + 1);
		instruction->conditional = true;
	} else if (matches(name, "@(b|bx|tbb|tbh)") ||
		   matches(operands, "@(pc,*|*pc}*)")) {
		transfer(instruction, FLOW_JUMP, operands);
	} else if (matches(name, "svc")) {
		instruction->flow = FLOW_KERNEL;
	} else if (matches(name, "@(|bkpt|wf[ei])")) {
		instruction->flow = FLOW_OPAQUE;
	}
}
