# SPDX-License-Identifier: MIT

lib_LTLIBRARIES += lib/libtlsf.la
include_HEADERS = lib/tlsf.h
tlsfincludedir = $(includedir)/tlsf
tlsfinclude_HEADERS = lib/tlsf/tlsf.h
contedir = $(tlsfincludedir)/conte
conte_HEADERS = lib/tlsf/conte/tlsf.h

lib_libtlsf_la_SOURCES = \
	lib/core/bitmap.h \
	lib/core/block.h \
	lib/core/class.h \
	lib/core/compiler.h \
	lib/core/core.h \
	lib/core/deferred.h \
	lib/core/lists.h \
	lib/core/pool.h \
	lib/debug_checked_mode.c \
	lib/debug_guards.c \
	lib/debug_invariants.c \
	lib/internal/area.h \
	lib/internal/asan.h \
	lib/internal/call.h \
	lib/internal/entrance.h \
	lib/internal/guards.h \
	lib/internal/hooks.h \
	lib/internal/invariants.h \
	lib/internal/platform.h \
	lib/internal/serve.h \
	lib/internal/table.h \
	lib/internal/watch.h \
	lib/linux/checked_mode.c \
	lib/linux/mmap.c \
	lib/linux/mutex.c \
	lib/linux/own_pools.c \
	lib/linux/platform.h \
	lib/linux/process.c \
	lib/linux/report.c \
	lib/linux/report.h \
	lib/linux/ring.h \
	lib/linux/setting.h \
	lib/linux/valgrind/ledger.c \
	lib/linux/valgrind/ledger.h \
	lib/linux/valgrind/memcheck.h \
	lib/linux/valgrind/spans.c \
	lib/linux/valgrind/spans.h \
	lib/linux/valgrind/watch.c \
	lib/pool_area_add.c \
	lib/pool_area_remove.c \
	lib/pool_area_tree.c \
	lib/pool_calls.c \
	lib/pool_default.c \
	lib/pool_grow.c \
	lib/pool_init.c \
	lib/pool_inspect.c \
	lib/pool_set_hooks.c \
	lib/pool_table.c \
	lib/pool_try.c \
	lib/pool_with_hooks.c

# Pairing neighbouring counters into vectors slows the calls that update them.
ALLOCATOR_CFLAGS = -fvisibility=hidden -fno-semantic-interposition -fno-plt \
	-fno-tree-slp-vectorize

lib_libtlsf_la_CPPFLAGS = $(AM_CPPFLAGS) -DTLSF_LINUX
lib_libtlsf_la_CFLAGS = $(AM_CFLAGS) $(ALLOCATOR_CFLAGS) -pthread
lib_libtlsf_la_LDFLAGS = -version-info 1:0:1 -pthread \
	-Wl,--version-script=$(srcdir)/lib/libtlsf.sym \
	-Wl,-Bsymbolic-functions -Wl,-z,now
EXTRA_lib_libtlsf_la_DEPENDENCIES = lib/libtlsf.sym
EXTRA_DIST += lib/libtlsf.sym

include lib/ports/local.mk
