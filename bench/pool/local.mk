# SPDX-License-Identifier: MIT

check_PROGRAMS += bench/pool-bench bench/pool-ways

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

bench_pool_ways_SOURCES = bench/pool/ways.c
bench_pool_ways_LDADD = lib/libtlsf.la
bench_pool_ways_LDFLAGS = -no-install -pthread

EXTRA_DIST += bench/pool/run.sh

phony += bench-pool
bench-pool: all bench/pool-bench bench/pool-ways
	@top_builddir='$(abs_top_builddir)' bash $(srcdir)/bench/pool/run.sh
