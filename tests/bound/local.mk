# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/bound/longest-path
tests_bound_longest_path_LDADD = bench/bound/libpath.la

TESTS += tests/bound/tool.sh
EXTRA_DIST += \
	tests/bound/aligned.c \
	tests/bound/bound.sh \
	tests/bound/indirect.sh \
	tests/bound/malloc.sh \
	tests/bound/recorded.txt \
	tests/bound/samples.c \
	tests/bound/stand-in.c \
	tests/bound/steps.c \
	tests/bound/tool.sh \
	tests/bound/trap.h \
	tests/bound/ways.sh
dist_man_MANS += man/tlsf-bound.7

run_bound = $(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/bound.sh
malloc_bounds = check-bound-malloc-aarch64 check-bound-malloc-x86_64

phony += check-bound check-bound-clang check-bound-cortex-m3 check-bound-gcc
phony += $(malloc_bounds) check-bound-tool check-bound-ways
check-bound: check-bound-cortex-m3 check-bound-gcc check-bound-clang \
	$(malloc_bounds) check-bound-tool check-bound-ways

check-bound-cortex-m3: tests/bound/longest-path
	@$(run_bound) cortex-m3

check-bound-gcc check-bound-clang: tests/bound/longest-path
	@$(run_bound) x86-64 $(@:check-bound-%=%)

check-bound-ways: tests/bound/longest-path
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/ways.sh

# make check runs this too, but may lack the other machine's compiler.
check-bound-tool: bench/tlsf-bound
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/bound/tool.sh

$(malloc_bounds): bench/tlsf-bound preload/libtlsf-preload.la \
		preload/tlsf-malloc.o
	+@$(AM_TESTS_ENVIRONMENT) CFLAGS='$(CFLAGS)' \
		bash $(srcdir)/tests/bound/malloc.sh $(@:check-bound-malloc-%=%)
