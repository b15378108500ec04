# SPDX-License-Identifier: MIT

bin_PROGRAMS += bench/tlsf-compare
bench_tlsf_compare_SOURCES = bench/compare/main.c
bench_tlsf_compare_LDADD = bench/compare/libcompare.la
# Lazy binding in a forked child would count towards the command's peak RSS.
bench_tlsf_compare_LDFLAGS = -Wl,-z,now
dist_man_MANS += man/tlsf-compare.1

# All but main(), for the tests to link too.
noinst_LTLIBRARIES += bench/compare/libcompare.la
bench_compare_libcompare_la_SOURCES = \
	bench/compare/baseline.c bench/compare/baseline.h \
	bench/compare/casualties.c bench/compare/casualties.h \
	bench/compare/comparison.h \
	bench/compare/contender.c bench/compare/contender.h \
	bench/compare/figure.c bench/compare/figure.h \
	bench/compare/helper.c bench/compare/helper.h \
	bench/compare/histogram.h \
	bench/compare/input.c bench/compare/input.h \
	bench/compare/json.c \
	bench/compare/latency.c bench/compare/latency.h \
	bench/compare/library.c bench/compare/library.h \
	bench/compare/measure.c \
	bench/compare/metric.c bench/compare/metric.h \
	bench/compare/options.c \
	bench/compare/plot.c \
	bench/compare/progress.c bench/compare/progress.h \
	bench/compare/reserve.c bench/compare/reserve.h \
	bench/compare/run.c bench/compare/run.h \
	bench/compare/score.c bench/compare/score.h \
	bench/compare/server.c bench/compare/server.h \
	bench/compare/statistics.c bench/compare/statistics.h \
	bench/compare/table.c \
	bench/compare/threads.c bench/compare/threads.h \
	bench/compare/timing.c \
	bench/compare/transcript.c bench/compare/transcript.h \
	bench/compare/trial.c bench/compare/trial.h \
	bench/compare/verdict.c bench/compare/verdict.h
bench_compare_libcompare_la_LIBADD = bench/common/libcommon.la -lm

# The probe that is preloaded in front of a contender in untimed runs.
pkglib_LTLIBRARIES += bench/compare/stopwatch.la
bench_compare_stopwatch_la_SOURCES = \
	bench/compare/changes.c \
	bench/compare/next.c bench/compare/next.h \
	bench/compare/operators.c \
	bench/compare/realtime.c bench/compare/realtime.h \
	bench/compare/records.c bench/compare/records.h \
	bench/compare/stopwatch.c
# Otherwise clang binds one operator to another, past the program's own.
bench_compare_stopwatch_la_CFLAGS = $(AM_CFLAGS) -fexceptions -fno-builtin \
	-fsemantic-interposition
bench_compare_stopwatch_la_LDFLAGS = $(PROBE_LDFLAGS)
bench_compare_stopwatch_la_LIBADD = -ldl -lpthread
