# SPDX-License-Identifier: MIT

# Reading and replaying traces, which the pool benchmark does too.
noinst_LTLIBRARIES += bench/trace/libreplay.la
bench_trace_libreplay_la_SOURCES = \
	bench/trace/addresses.c bench/trace/addresses.h \
	bench/trace/array.h \
	bench/trace/capture.c bench/trace/capture.h \
	bench/trace/contender.c bench/trace/contender.h \
	bench/trace/cursor.h \
	bench/trace/encoder.c bench/trace/encoder.h \
	bench/trace/filter.c bench/trace/filter.h \
	bench/trace/format.h \
	bench/trace/idle.c \
	bench/trace/load.c bench/trace/load.h \
	bench/trace/play.h \
	bench/trace/pools.c bench/trace/pools.h \
	bench/trace/reader.c bench/trace/reader.h \
	bench/trace/refusals.c \
	bench/trace/replay.c bench/trace/replay.h \
	bench/trace/script.h \
	bench/trace/sizing.c bench/trace/sizing.h \
	bench/trace/target.c bench/trace/target.h \
	bench/trace/target/job.h \
	bench/trace/timing.c bench/trace/timing.h
bench_trace_libreplay_la_CPPFLAGS = $(AM_CPPFLAGS) -DHAVE_PLAYER=$(HAVE_PLAYER)
bench_trace_libreplay_la_LIBADD = bench/common/libcommon.la

bin_PROGRAMS += bench/tlsf-trace
bench_tlsf_trace_SOURCES = \
	bench/trace/callers.c bench/trace/callers.h \
	bench/trace/commands.h \
	bench/trace/json.c bench/trace/json.h \
	bench/trace/main.c \
	bench/trace/modified.h \
	bench/trace/picture.c bench/trace/picture.h \
	bench/trace/record.c \
	bench/trace/report.c bench/trace/report.h \
	bench/trace/report_leaks.c \
	bench/trace/report_plot.c \
	bench/trace/report_size.c \
	bench/trace/report_times.c \
	bench/trace/ring.h \
	bench/trace/writer.c bench/trace/writer.h
bench_tlsf_trace_LDADD = bench/trace/libreplay.la

pkglib_LTLIBRARIES += bench/trace/recorder/recorder.la
bench_trace_recorder_recorder_la_SOURCES = \
	bench/trace/recorder/heap.c \
	bench/trace/recorder/interpose.h \
	bench/trace/recorder/malloc.c \
	bench/trace/recorder/mappings.c bench/trace/recorder/mappings.h \
	bench/trace/recorder/note.c \
	bench/trace/recorder/origins.c \
	bench/trace/recorder/pool.c \
	bench/trace/recorder/recorder.h \
	bench/trace/recorder/requests.c \
	bench/trace/recorder/send.c
bench_trace_recorder_recorder_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden \
	-fno-builtin
bench_trace_recorder_recorder_la_LDFLAGS = -module -avoid-version -shared \
	-Wl,-z,now \
	-Wl,--version-script=$(srcdir)/bench/trace/recorder/recorder.map
EXTRA_bench_trace_recorder_recorder_la_DEPENDENCIES = \
	bench/trace/recorder/recorder.map
EXTRA_DIST += bench/trace/recorder/recorder.map

# The library for 32-bit targets, as a program. It takes none of the host's
# flags, and lies in .libs/ since that is where the tool looks for its modules.
player_sources = \
	bench/trace/target/bare/runtime.c \
	bench/trace/target/bare/string.h \
	bench/trace/target/bare/sys/mman.h \
	bench/trace/target/player.c \
	bench/trace/target/settings.h
EXTRA_DIST += $(player_sources)

bare_runtime = -ffreestanding -nostdlib -fno-stack-protector -fno-pie \
	-D_LIBC_LIMITS_H_ -Wl,-e,player_start \
	-I$(srcdir)/bench/trace/target/bare \
	$(srcdir)/bench/trace/target/bare/runtime.c

if PLAYER
playerdir = $(pkglibdir)
player_SCRIPTS = bench/trace/target/.libs/player32
CLEANFILES += $(player_SCRIPTS)

$(player_SCRIPTS): $(player_sources) single/tlsf.c bench/trace/play.h \
		bench/trace/script.h bench/trace/target/job.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC32) -std=gnu11 -O1 -static \
		-I$(srcdir)/lib -o $@ $(PLAYER_RUNTIME) \
		-include $(srcdir)/bench/trace/target/settings.h single/tlsf.c \
		$(srcdir)/bench/trace/target/player.c
endif

dist_man_MANS += man/tlsf-trace.1
