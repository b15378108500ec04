# SPDX-License-Identifier: MIT

check_PROGRAMS += bench/latency/latency

bench_latency_latency_SOURCES = \
	bench/latency/latency.h \
	bench/latency/loop.c \
	bench/latency/main.c \
	bench/latency/patterns.c \
	bench/latency/samples.c \
	bench/workloads/population.c
bench_latency_latency_CFLAGS = $(bench_workloads_workload_CFLAGS)

EXTRA_DIST += bench/latency/run.sh bench/latency/table.awk

phony += bench-latency
bench-latency: all bench/latency/latency
	@top_builddir='$(abs_top_builddir)' bash $(srcdir)/bench/latency/run.sh
