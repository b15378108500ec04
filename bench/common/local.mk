# SPDX-License-Identifier: MIT
# What tlsf-compare and tlsf-trace share.

noinst_LTLIBRARIES += bench/common/libcommon.la
bench_common_libcommon_la_SOURCES = \
	bench/common/alloc.c bench/common/alloc.h \
	bench/common/clock.h \
	bench/common/descendants.c bench/common/descendants.h \
	bench/common/environment.c bench/common/environment.h \
	bench/common/launch.c bench/common/launch.h \
	bench/common/list.c bench/common/list.h \
	bench/common/locate.c bench/common/locate.h \
	bench/common/obstacle.c bench/common/obstacle.h \
	bench/common/scratch.c bench/common/scratch.h \
	bench/common/search.c bench/common/search.h \
	bench/common/supervisor.c bench/common/supervisor.h \
	bench/common/testimony.c bench/common/testimony.h \
	bench/common/text.c bench/common/text.h
bench_common_libcommon_la_LIBADD = -lm
bench_common_libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' \
	-DLIBDIR='"$(libdir)"' -DPKGLIBDIR='"$(pkglibdir)"'
noinst_HEADERS += bench/common/median.h

# The probe that tells where each program's malloc comes from.
pkglib_LTLIBRARIES += bench/common/witness.la
PROBE_LDFLAGS = -module -avoid-version -shared -Wl,-z,now
bench_common_witness_la_SOURCES = \
	bench/common/fates.c bench/common/search.c \
	bench/common/witness.c bench/common/witness.h
# Renamed, so that it takes the place of no function in the command.
bench_common_witness_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-Dsearch_program=tlsf_witness_search_program
bench_common_witness_la_LDFLAGS = $(PROBE_LDFLAGS)
bench_common_witness_la_LIBADD = -ldl -lpthread
