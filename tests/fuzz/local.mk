# SPDX-License-Identifier: MIT

EXTRA_DIST += \
	tests/fuzz/fuzz.h \
	tests/fuzz/fuzz.sh \
	tests/fuzz/pool.c \
	tests/fuzz/settings.c \
	tests/fuzz/trace.c

fuzzers = check-fuzz-pool check-fuzz-settings check-fuzz-trace

phony += check-fuzz $(fuzzers)
check-fuzz: $(fuzzers)

$(fuzzers):
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/fuzz/fuzz.sh \
		$(@:check-fuzz-%=%) $(FUZZ_ARGS)
