# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/bound/longest-path
tests_bound_longest_path_SOURCES = \
	tests/bound/decode.c \
	tests/bound/listing.c \
	tests/bound/listing.h \
	tests/bound/longest-path.c
EXTRA_DIST += \
	tests/bound/aligned.c \
	tests/bound/bound.sh \
	tests/bound/indirect.sh \
	tests/bound/recorded.txt \
	tests/bound/samples.c \
	tests/bound/steps.c \
	tests/bound/trap.h \
	tests/bound/ways.sh
dist_man_MANS += man/tlsf-bound.7

run_bound = $(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/bound.sh

phony += check-bound check-bound-clang check-bound-cortex-m3 check-bound-gcc
phony += check-bound-ways
check-bound: check-bound-cortex-m3 check-bound-gcc check-bound-clang \
	check-bound-ways

check-bound-cortex-m3: tests/bound/longest-path
	@$(run_bound) cortex-m3

check-bound-gcc check-bound-clang: tests/bound/longest-path
	@$(run_bound) x86-64 $(@:check-bound-%=%)

check-bound-ways: tests/bound/longest-path
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/ways.sh
