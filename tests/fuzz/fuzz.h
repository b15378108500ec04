/* SPDX-License-Identifier: MIT */
/* What libFuzzer calls. A target reports a fault by aborting. */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#ifdef NDEBUG
#error "The targets state what they expect with assert()."
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
