# SPDX-License-Identifier: MIT

lib_LTLIBRARIES += lib/libtlsf.la
include_HEADERS = lib/tlsf.h
tlsfincludedir = $(includedir)/tlsf
tlsfinclude_HEADERS = lib/tlsf/tlsf.h

lib_libtlsf_la_SOURCES = \
	lib/alloc.c \
	lib/area.c \
	lib/area.h \
	lib/area_remove.c \
	lib/area_tree.c \
	lib/asan.h \
	lib/bitmap.h \
	lib/block.h \
	lib/check.c \
	lib/check.h \
	lib/checked.c \
	lib/class.h \
	lib/compiler.h \
	lib/core.h \
	lib/default.c \
	lib/deferred.h \
	lib/detour.h \
	lib/guard.c \
	lib/guard.h \
	lib/hooked.c \
	lib/hooks.c \
	lib/hooks.h \
	lib/init.c \
	lib/inspect.c \
	lib/linux/audit.c \
	lib/linux/ledger.c \
	lib/linux/ledger.h \
	lib/linux/memcheck.h \
	lib/linux/mmap.c \
	lib/linux/mutex.c \
	lib/linux/platform.h \
	lib/linux/report.c \
	lib/linux/report.h \
	lib/linux/setting.h \
	lib/linux/spans.c \
	lib/linux/spans.h \
	lib/linux/watch.c \
	lib/lists.h \
	lib/platform.h \
	lib/pool.h \
	lib/serve.h \
	lib/table.c \
	lib/table.h \
	lib/watch.h

# Pairing neighbouring counters into vectors slows the calls that update them.
ALLOCATOR_CFLAGS = -fvisibility=hidden -fno-semantic-interposition -fno-plt \
	-fno-tree-slp-vectorize

lib_libtlsf_la_CPPFLAGS = $(AM_CPPFLAGS) -DTLSF_LINUX
lib_libtlsf_la_CFLAGS = $(AM_CFLAGS) $(ALLOCATOR_CFLAGS) -pthread
lib_libtlsf_la_LDFLAGS = -version-info 0:0:0 -pthread \
	-Wl,--version-script=$(srcdir)/lib/libtlsf.sym \
	-Wl,-Bsymbolic-functions -Wl,-z,now
EXTRA_lib_libtlsf_la_DEPENDENCIES = lib/libtlsf.sym
EXTRA_DIST += lib/libtlsf.sym

include lib/ports/local.mk
