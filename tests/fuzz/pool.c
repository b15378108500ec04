// SPDX-License-Identifier: MIT
/* The pool's calls against the model, with every choice read from the input. */
#include <stdio.h>
#include <stdlib.h>

#include "../pool/model.h"
#include "fuzz.h"

static const uint8_t *input, *input_end;

/* Takes no more bytes than @bound needs, so a mutation changes one choice. */
uint32_t model_draw(uint32_t bound)
{
	uint32_t bits = 0;

	if (!bound)
		return 0;
	for (uint32_t left = bound - 1; left && input < input_end; left >>= 8)
		bits = bits << 8 | *input++;
	return bits % bound;
}

void model_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: %s\n", file, line, condition);
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t arena_size;
	void *arena;

	input = data;
	input_end = data + size;
	arena_size = MODEL_ARENA_MIN << model_draw(5);
	arena_size += model_draw(256);

	/* From malloc, so that the sanitizer guards both its ends. */
	arena = malloc(arena_size);
	assert(arena);
	model_begin(arena, arena_size);
	while (input < input_end)
		model_step();
	model_end();
	free(arena);
	return 0;
}
