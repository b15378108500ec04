# SPDX-License-Identifier: MIT
# core-*.c are portable: see arena.h. The others need Linux.

pool_programs = \
	tests/pool/allocator \
	tests/pool/classes \
	tests/pool/core-areas \
	tests/pool/core-blocks \
	tests/pool/core-conte \
	tests/pool/core-default \
	tests/pool/core-hooks \
	tests/pool/core-limits \
	tests/pool/core-random \
	tests/pool/core-stats \
	tests/pool/damage \
	tests/pool/extents \
	tests/pool/mapping \
	tests/pool/sharing \
	tests/pool/threads \
	tests/pool/unloading
pool_scripts = tests/pool/portable.sh
if PRELOAD
pool_scripts += tests/pool/install.sh
endif

check_PROGRAMS += $(pool_programs)
TESTS += $(pool_programs) $(pool_scripts)
EXTRA_DIST += $(pool_scripts) \
	tests/pool/consumer/CMakeLists.txt \
	tests/pool/consumer/conte.c \
	tests/pool/consumer/host.c \
	tests/pool/consumer/plugin.c \
	tests/pool/parent/CMakeLists.txt
noinst_HEADERS += \
	tests/pool/arena.h \
	tests/pool/inspect.h \
	tests/pool/model.h \
	tests/pool/pages.h \
	tests/pool/payload.h

pool_test_flags = -no-install -pthread

tests_pool_allocator_SOURCES = tests/pool/allocator.cc
tests_pool_core_random_SOURCES = tests/pool/core-random.c tests/pool/model.c

tests_pool_allocator_LDADD = lib/libtlsf.la
tests_pool_allocator_LDFLAGS = $(pool_test_flags)
tests_pool_core_areas_LDADD = lib/libtlsf.la
tests_pool_core_areas_LDFLAGS = $(pool_test_flags)
tests_pool_core_blocks_LDADD = lib/libtlsf.la
tests_pool_core_blocks_LDFLAGS = $(pool_test_flags)
tests_pool_core_conte_LDADD = lib/libtlsf.la
tests_pool_core_conte_LDFLAGS = $(pool_test_flags)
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
tests_pool_damage_LDADD = lib/libtlsf.la
tests_pool_damage_LDFLAGS = $(pool_test_flags)
tests_pool_extents_LDADD = lib/libtlsf.la
tests_pool_extents_LDFLAGS = $(pool_test_flags)
tests_pool_mapping_LDADD = lib/libtlsf.la
tests_pool_mapping_LDFLAGS = $(pool_test_flags)
tests_pool_sharing_LDADD = lib/libtlsf.la
tests_pool_sharing_LDFLAGS = $(pool_test_flags)
tests_pool_threads_LDADD = lib/libtlsf.la
tests_pool_threads_LDFLAGS = $(pool_test_flags)
tests_pool_unloading_LDADD = -ldl
tests_pool_unloading_LDFLAGS = -pthread
