# SPDX-License-Identifier: MIT

TESTS += \
	tests/programs/benchmarks.sh \
	tests/programs/mixes.sh \
	tests/programs/same-output.sh

EXTRA_DIST += \
	tests/programs/Workers.java \
	tests/programs/audio.sh \
	tests/programs/benchmarks.sh \
	tests/programs/interposed.sh \
	tests/programs/mixes.sh \
	tests/programs/same-output.sh \
	tests/programs/servers.sh \
	tests/programs/workers.js \
	tests/programs/workers.py

phony += check-servers
check-servers: all
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/programs/servers.sh
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/programs/audio.sh
