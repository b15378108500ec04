# SPDX-License-Identifier: MIT
# -fno-builtin keeps the compiler from pairing off or merging the calls.

check_PROGRAMS += bench/mixes/mix

bench_mixes_mix_SOURCES = \
	bench/mixes/block.h \
	bench/mixes/describe.c \
	bench/mixes/dice.h \
	bench/mixes/growth.c \
	bench/mixes/habit.h \
	bench/mixes/helpers.c \
	bench/mixes/main.c \
	bench/mixes/play.c \
	bench/mixes/play.h \
	bench/mixes/recipe.c \
	bench/mixes/recipe.h \
	bench/mixes/sizes.c \
	bench/mixes/sizes.h \
	bench/mixes/steady.c \
	bench/mixes/system.c \
	bench/mixes/system.h \
	bench/mixes/task.c \
	bench/mixes/task.h \
	bench/mixes/waves.c
bench_mixes_mix_CFLAGS = $(AM_CFLAGS) -fno-builtin -pthread
bench_mixes_mix_LDADD = -ldl

CLEANFILES += bench/mixes/results.tsv
EXTRA_DIST += bench/mixes/reserve.sh bench/mixes/run.sh bench/mixes/seeds.sh \
	bench/mixes/table.awk bench/mixes/thread-reserve.sh

run_mixes = top_builddir='$(abs_top_builddir)' bash $(srcdir)/bench/mixes/run.sh

phony += bench-mixes
bench-mixes: preload/libtlsf-preload.la bench/mixes/mix
	@$(run_mixes)

phony += bench-reserve bench-thread-reserve
bench-reserve bench-thread-reserve: preload/libtlsf-preload.la bench/mixes/mix
	@top_builddir='$(abs_top_builddir)' \
		bash $(srcdir)/bench/mixes/$(@:bench-%=%).sh
