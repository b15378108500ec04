# SPDX-License-Identifier: MIT
# core-*.c are portable: see arena.h. The others need Linux.

pool_tests = \
	tests/pool/core-blocks \
	tests/pool/core-limits \
	tests/pool/core-random

check_PROGRAMS += $(pool_tests)
TESTS += $(pool_tests)
noinst_HEADERS += \
	tests/pool/arena.h \
	tests/pool/inspect.h \
	tests/pool/model.h \
	tests/pool/payload.h

pool_test_flags = -no-install -pthread

tests_pool_core_random_SOURCES = tests/pool/core-random.c tests/pool/model.c
tests_pool_core_blocks_LDADD = lib/libtlsf.la
tests_pool_core_blocks_LDFLAGS = $(pool_test_flags)
tests_pool_core_limits_LDADD = lib/libtlsf.la
tests_pool_core_limits_LDFLAGS = $(pool_test_flags)
tests_pool_core_random_LDADD = lib/libtlsf.la
tests_pool_core_random_LDFLAGS = $(pool_test_flags)
