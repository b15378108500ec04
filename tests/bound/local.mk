# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/bound/longest-path
tests_bound_longest_path_SOURCES = \
	tests/bound/decode.c \
	tests/bound/listing.c \
	tests/bound/listing.h \
	tests/bound/longest-path.c
check_PROGRAMS += tests/bound/loop-bound
tests_bound_loop_bound_SOURCES = \
	tests/bound/cost.c \
	tests/bound/decode.c \
	tests/bound/listing.c \
	tests/bound/listing.h \
	tests/bound/loop-bound.c \
	tests/bound/loops.c \
	tests/bound/replay.c \
	tests/bound/routine.c \
	tests/bound/routine.h \
	tests/bound/rules.c \
	tests/bound/rules.h
EXTRA_DIST += \
	tests/bound/aligned.c \
	tests/bound/bound.sh \
	tests/bound/census.awk \
	tests/bound/indirect.sh \
	tests/bound/loop-samples.c \
	tests/bound/loops.sh \
	tests/bound/preload.rules \
	tests/bound/preload.sh \
	tests/bound/recorded.txt \
	tests/bound/rules.awk \
	tests/bound/samples.c \
	tests/bound/steps.c \
	tests/bound/trap.h \
	tests/bound/ways.sh
dist_man_MANS += man/tlsf-bound.7

run_bound = $(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/bound.sh

phony += check-bound check-bound-clang check-bound-cortex-m3 check-bound-gcc
phony += check-bound-loops check-bound-preload check-bound-ways
check-bound: check-bound-cortex-m3 check-bound-gcc check-bound-clang \
	check-bound-loops check-bound-preload check-bound-ways

check-bound-cortex-m3: tests/bound/longest-path
	@$(run_bound) cortex-m3

check-bound-gcc check-bound-clang: tests/bound/longest-path
	@$(run_bound) x86-64 $(@:check-bound-%=%)

check-bound-ways: tests/bound/longest-path
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/ways.sh

check-bound-loops: tests/bound/loop-bound
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/loops.sh

check-bound-preload: tests/bound/loop-bound preload/libtlsf-preload.la
	@$(AM_TESTS_ENVIRONMENT) CFLAGS='$(CFLAGS)' V='$(V)' \
		bash $(srcdir)/tests/bound/preload.sh
