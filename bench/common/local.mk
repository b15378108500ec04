# SPDX-License-Identifier: MIT
# What tlsf-compare and tlsf-trace share.

noinst_LTLIBRARIES += bench/common/libcommon.la
bench_common_libcommon_la_SOURCES = \
	bench/common/alloc.c bench/common/alloc.h \
	bench/common/locate.c bench/common/locate.h \
	bench/common/obstacle.c bench/common/obstacle.h \
	bench/common/scratch.c bench/common/scratch.h \
	bench/common/search.c bench/common/search.h
bench_common_libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' \
	-DLIBDIR='"$(libdir)"' -DPKGLIBDIR='"$(pkglibdir)"'
noinst_HEADERS += bench/common/median.h
