#!/bin/bash
# SPDX-License-Identifier: MIT
# The correct programs of preloaded.c, on a checked heap of at most 256 MiB.
TLSF_CHECK=yes TLSF_LIMIT=256M \
	LD_PRELOAD=${top_builddir:?}/preload/.libs/libtlsf-preload.so \
	exec "$top_builddir/tests/debug/preloaded"
