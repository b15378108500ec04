# SPDX-License-Identifier: MIT

lib_LTLIBRARIES += preload/libtlsf-preload.la
preload_libtlsf_preload_la_SOURCES = \
	lib/guard.c \
	lib/linux/report.c \
	preload/alloc.c \
	preload/alloc.h \
	preload/base.h \
	preload/bins.h \
	preload/budget.c \
	preload/budget.h \
	preload/cache.c \
	preload/cache.h \
	preload/checked.c \
	preload/checked.h \
	preload/exports.h \
	preload/grains.c \
	preload/grains.h \
	preload/heap.c \
	preload/heap.h \
	preload/huge.c \
	preload/huge.h \
	preload/info.c \
	preload/malloc.c \
	preload/map.c \
	preload/map.h \
	preload/object.h \
	preload/output.c \
	preload/output.h \
	preload/region.c \
	preload/region.h \
	preload/request.c \
	preload/request.h \
	preload/reserve.c \
	preload/reserve.h \
	preload/resize.c \
	preload/resize.h \
	preload/settings.c \
	preload/settings.h \
	preload/size.c \
	preload/size.h \
	preload/slab.c \
	preload/slab.h \
	preload/span.c \
	preload/span.h \
	preload/start.c \
	preload/start.h \
	preload/stats.c \
	preload/stats.h \
	preload/system.c \
	preload/system.h \
	preload/tuning.c

# Without -fno-builtin, GCC turns malloc and memset in calloc into calloc.
preload_libtlsf_preload_la_CFLAGS = $(AM_CFLAGS) $(ALLOCATOR_CFLAGS) \
	-fno-builtin
preload_libtlsf_preload_la_LDFLAGS = -module -avoid-version -shared \
	-Wl,--version-script=$(srcdir)/preload/preload.sym \
	-Wl,-z,now -Wl,-z,nodelete -Wl,-z,noseparate-code \
	-Wl,--sort-section=name
EXTRA_preload_libtlsf_preload_la_DEPENDENCIES = preload/preload.sym
EXTRA_DIST += preload/preload.sym
dist_man_MANS += man/tlsf-preload.7
