# SPDX-License-Identifier: MIT

check_PROGRAMS += bench/pool-bench

bench_pool_bench_SOURCES = \
	bench/pool/calls.c \
	bench/pool/growth.c \
	bench/pool/main.c \
	bench/pool/pool.h \
	bench/pool/scale.c \
	bench/pool/scripts.c \
	bench/pool/table.c \
	bench/pool/traces.c
bench_pool_bench_LDADD = bench/trace/libreplay.la -lm

EXTRA_DIST += bench/pool/run.sh

phony += bench-pool
bench-pool: all bench/pool-bench
	@top_builddir='$(abs_top_builddir)' bash $(srcdir)/bench/pool/run.sh
