# SPDX-License-Identifier: MIT
# core-*.c are portable: see arena.h. The others need Linux.

pool_programs = \
	tests/pool/core-areas \
	tests/pool/core-blocks \
	tests/pool/core-default \
	tests/pool/core-hooks \
	tests/pool/core-limits \
	tests/pool/core-random \
	tests/pool/core-stats

check_PROGRAMS += $(pool_programs)
TESTS += $(pool_programs)
noinst_HEADERS += \
	tests/pool/arena.h \
	tests/pool/inspect.h \
	tests/pool/model.h \
	tests/pool/payload.h

pool_test_flags = -no-install -pthread

tests_pool_core_random_SOURCES = tests/pool/core-random.c tests/pool/model.c

tests_pool_core_areas_LDADD = lib/libtlsf.la
tests_pool_core_areas_LDFLAGS = $(pool_test_flags)
tests_pool_core_blocks_LDADD = lib/libtlsf.la
tests_pool_core_blocks_LDFLAGS = $(pool_test_flags)
tests_pool_core_default_LDADD = lib/libtlsf.la
tests_pool_core_default_LDFLAGS = $(pool_test_flags)
tests_pool_core_hooks_LDADD = lib/libtlsf.la
tests_pool_core_hooks_LDFLAGS = $(pool_test_flags)
tests_pool_core_limits_LDADD = lib/libtlsf.la
tests_pool_core_limits_LDFLAGS = $(pool_test_flags)
tests_pool_core_random_LDADD = lib/libtlsf.la
tests_pool_core_random_LDFLAGS = $(pool_test_flags)
tests_pool_core_stats_LDADD = lib/libtlsf.la
tests_pool_core_stats_LDFLAGS = $(pool_test_flags)
