# SPDX-License-Identifier: MIT

check_PROGRAMS += \
	tests/debug/access \
	tests/debug/checked \
	tests/debug/correct \
	tests/debug/misuse \
	tests/debug/preloaded \
	tests/debug/refusals \
	tests/debug/reloaded
debug_scripts = \
	tests/debug/correct.sh \
	tests/debug/misuse.sh \
	tests/debug/preloaded.sh
TESTS += tests/debug/checked tests/debug/correct tests/debug/refusals \
	$(debug_scripts)
EXTRA_DIST += $(debug_scripts) \
	tests/debug/.clang-tidy \
	tests/debug/asan.sh \
	tests/debug/misuse.txt \
	tests/debug/valgrind.sh
dist_man_MANS += man/tlsf-debug.7

debug_test_flags = -no-install -pthread
debug_heap = tests/debug/heap.c tests/debug/heap.h

# Reports must show each case's frame, so no call may become a jump.
tests_debug_access_SOURCES = tests/debug/access.c $(debug_heap)
tests_debug_access_CFLAGS = $(AM_CFLAGS) -g -fno-optimize-sibling-calls
tests_debug_access_LDADD = lib/libtlsf.la
tests_debug_access_LDFLAGS = $(debug_test_flags)
tests_debug_checked_LDADD = lib/libtlsf.la
tests_debug_checked_LDFLAGS = $(debug_test_flags)
tests_debug_correct_LDADD = lib/libtlsf.la
tests_debug_correct_LDFLAGS = $(debug_test_flags)
tests_debug_misuse_SOURCES = tests/debug/misuse.c $(debug_heap)
tests_debug_misuse_LDADD = lib/libtlsf.la
tests_debug_misuse_LDFLAGS = $(debug_test_flags)
tests_debug_preloaded_CFLAGS = $(AM_CFLAGS) -fno-builtin
tests_debug_preloaded_LDFLAGS = $(debug_test_flags)
tests_debug_refusals_LDADD = lib/libtlsf.la
tests_debug_refusals_LDFLAGS = $(debug_test_flags)
tests_debug_reloaded_LDADD = -ldl

phony += check-asan check-valgrind
check-asan:
	$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/debug/asan.sh

check-valgrind: all tests/debug/access tests/debug/correct tests/debug/reloaded
	$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/debug/valgrind.sh

# The heaps read their pools' records, which Memcheck must not report.
phony += check-valgrind-heaps
check-valgrind: check-valgrind-heaps
check-valgrind-heaps: tests/firmware/host/heap
	valgrind -q --error-exitcode=1 tests/firmware/host/heap

# Memcheck rightly objects to each of these calls; the test judges the library.
phony += check-valgrind-refusals
check-valgrind: check-valgrind-refusals
check-valgrind-refusals: tests/debug/refusals
	valgrind --log-file=/dev/null tests/debug/refusals plain
