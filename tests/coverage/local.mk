# SPDX-License-Identifier: MIT
# make coverage

EXTRA_DIST += \
	tests/coverage/coverage.sh \
	tests/coverage/dump.h \
	tests/coverage/merge.awk

# Three scripts there use libraries of their own, which have no counters. With
# counters, the two that step through instructions take minutes.
covering = tests/debug/% tests/firmware/% tests/pool/% tests/preload/%
not_covering = tests/pool/install.sh tests/pool/portable.sh \
	tests/preload/lives.sh tests/preload/stepped.sh tests/preload/validator.sh

phony += coverage clean-coverage
coverage:
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/coverage/coverage.sh \
		'$(filter $(covering),$(check_PROGRAMS))' \
		'$(filter-out $(not_covering),$(filter $(covering),$(TESTS)))'

clean-local: clean-coverage
clean-coverage:
	rm -rf coverage
