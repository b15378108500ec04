# SPDX-License-Identifier: MIT
# make coverage, and tests of what the other folders leave untried.

check_PROGRAMS += tests/coverage/refusals tests/coverage/sizes
bare_tests = tests/coverage/heaps tests/coverage/unlocked
TESTS += $(bare_tests) tests/coverage/refusals tests/coverage/settings.sh \
	tests/coverage/sizes
CLEANFILES += $(bare_tests)
EXTRA_DIST += \
	tests/coverage/coverage.sh \
	tests/coverage/dump.h \
	tests/coverage/heaps.c \
	tests/coverage/merge.awk \
	tests/coverage/settings.sh \
	tests/coverage/unlocked.c

tests_coverage_refusals_LDADD = lib/libtlsf.la
tests_coverage_refusals_LDFLAGS = -no-install
tests_coverage_sizes_SOURCES = tests/coverage/sizes.c preload/os/size.c

# These link the library as firmware does, without TLSF_LINUX.
$(bare_tests): %: %.c $(lib_libtlsf_la_SOURCES)
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -O0 -o $@ $< \
		$(srcdir)/lib/*.c

# Memcheck rightly objects to each of these calls; the test judges the library.
phony += check-valgrind-refusals
check-valgrind: check-valgrind-refusals
check-valgrind-refusals: tests/coverage/refusals
	valgrind --log-file=/dev/null tests/coverage/refusals plain

# Three scripts there use libraries of their own, which have no counters.
covering = tests/coverage/% tests/debug/% tests/firmware/% tests/pool/% \
	tests/preload/%
not_covering = tests/pool/install.sh tests/pool/portable.sh \
	tests/preload/validator.sh

phony += coverage clean-coverage
coverage:
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/coverage/coverage.sh \
		'$(filter $(covering),$(check_PROGRAMS))' \
		'$(filter-out $(not_covering),$(filter $(covering),$(TESTS)))'

clean-local: clean-coverage
clean-coverage:
	rm -rf coverage
