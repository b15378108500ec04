# SPDX-License-Identifier: MIT

# Reading and replaying traces, which the pool benchmark does too.
noinst_LTLIBRARIES += bench/trace/libreplay.la
bench_trace_libreplay_la_SOURCES = \
	bench/trace/addresses.c bench/trace/addresses.h \
	bench/trace/array.h \
	bench/trace/contender.c bench/trace/contender.h \
	bench/trace/format.h \
	bench/trace/idle.c \
	bench/trace/load.c bench/trace/load.h \
	bench/trace/pools.c \
	bench/trace/reader.c bench/trace/reader.h \
	bench/trace/replay.c bench/trace/replay.h \
	bench/trace/script.h \
	bench/trace/sizing.c bench/trace/sizing.h \
	bench/trace/timing.c bench/trace/timing.h
bench_trace_libreplay_la_LIBADD = bench/common/libcommon.la

bin_PROGRAMS += bench/tlsf-trace
bench_tlsf_trace_SOURCES = \
	bench/trace/commands.h \
	bench/trace/main.c \
	bench/trace/record.c \
	bench/trace/report.c \
	bench/trace/ring.h \
	bench/trace/writer.c bench/trace/writer.h
bench_tlsf_trace_LDADD = bench/trace/libreplay.la bench/compare/libcompare.la

pkglib_LTLIBRARIES += bench/trace/recorder/recorder.la
bench_trace_recorder_recorder_la_SOURCES = \
	bench/trace/recorder/malloc.c \
	bench/trace/recorder/note.c \
	bench/trace/recorder/pool.c \
	bench/trace/recorder/recorder.h \
	bench/trace/recorder/send.c
bench_trace_recorder_recorder_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden \
	-fno-builtin
bench_trace_recorder_recorder_la_LDFLAGS = -module -avoid-version -shared \
	-Wl,-z,now \
	-Wl,--version-script=$(srcdir)/bench/trace/recorder/recorder.map
EXTRA_bench_trace_recorder_recorder_la_DEPENDENCIES = \
	bench/trace/recorder/recorder.map
EXTRA_DIST += bench/trace/recorder/recorder.map

dist_man_MANS += man/tlsf-trace.1
