# SPDX-License-Identifier: MIT

noinst_LTLIBRARIES += preload/liballocator.la
preload_liballocator_la_SOURCES = \
	lib/debug_guards.c \
	lib/linux/report.c \
	preload/bounded.c \
	preload/bounded.h \
	preload/bulk.h \
	preload/checked.c \
	preload/checked.h \
	preload/control.c \
	preload/exports.h \
	preload/info.c \
	preload/lock.c \
	preload/lock.h \
	preload/malloc.c \
	preload/modes.c \
	preload/modes.h \
	preload/monitor.c \
	preload/monitor.h \
	preload/outgrown.c \
	preload/outgrown.h \
	preload/owners.c \
	preload/owners.h \
	preload/reserve.c \
	preload/reserve.h \
	preload/resize.c \
	preload/resize.h \
	preload/roster.c \
	preload/roster.h \
	preload/route.c \
	preload/route.h \
	preload/shared_heap.c \
	preload/shared_heap.h \
	preload/start.c \
	preload/start.h \
	preload/stats.c \
	preload/stats.h \
	preload/stats_line.c \
	preload/stats_line.h \
	preload/thread_stats.c \
	preload/thread_stats.h \
	preload/tuning.c \
	preload/usage.c \
	preload/usage.h \
	preload/blocks/area.c \
	preload/blocks/area.h \
	preload/blocks/areas.c \
	preload/blocks/areas.h \
	preload/blocks/bins.c \
	preload/blocks/bins.h \
	preload/blocks/blocks.c \
	preload/blocks/blocks.h \
	preload/blocks/guests.c \
	preload/blocks/guests.h \
	preload/blocks/headroom.h \
	preload/blocks/idle.h \
	preload/blocks/inbox.h \
	preload/blocks/large.c \
	preload/blocks/large.h \
	preload/blocks/marks.h \
	preload/blocks/own.c \
	preload/blocks/own.h \
	preload/blocks/own_life.c \
	preload/blocks/request.h \
	preload/blocks/slab.c \
	preload/blocks/slab.h \
	preload/blocks/sweep.c \
	preload/blocks/sweep.h \
	preload/blocks/user.h \
	preload/blocks/verify.h \
	preload/blocks/walk.h \
	preload/os/base.h \
	preload/os/breach.h \
	preload/os/caller.h \
	preload/os/image.c \
	preload/os/image.h \
	preload/os/output.c \
	preload/os/output.h \
	preload/os/settings.c \
	preload/os/settings.h \
	preload/os/shared.h \
	preload/os/size.c \
	preload/os/size.h \
	preload/os/system.c \
	preload/os/system.h \
	preload/pages/bitmap.c \
	preload/pages/bitmap.h \
	preload/pages/huge.c \
	preload/pages/huge.h \
	preload/pages/map.c \
	preload/pages/map.h \
	preload/pages/pages.c \
	preload/pages/pages.h \
	preload/pages/pin.c \
	preload/pages/pin.h \
	preload/pages/resident.c \
	preload/pages/resident.h \
	preload/pages/rows.c \
	preload/pages/rows.h \
	preload/pages/sets.c \
	preload/pages/sets.h \
	preload/pages/space.c \
	preload/pages/space.h \
	preload/pages/summary.h \
	preload/pages/unused.c \
	preload/pages/unused.h \
	preload/thread/cache.c \
	preload/thread/cache.h \
	preload/thread/outbox.c \
	preload/thread/outbox.h \
	preload/thread/owner.h \
	preload/thread/refill.c \
	preload/thread/refill.h \
	preload/thread/spill.c \
	preload/thread/spill.h \
	preload/thread/thread.c \
	preload/thread/thread.h

# Without -fno-builtin, GCC turns malloc and memset in calloc into calloc.
preload_flags = $(AM_CFLAGS) $(ALLOCATOR_CFLAGS) -fno-builtin

# Otherwise GCC calls even our own functions through the GOT there, which is
# slower, and which tlsf-bound cannot follow.
preload_flags += $(if $(filter aarch64%,$(host_cpu)),-fplt)
preload_liballocator_la_CFLAGS = $(preload_flags)

# What only the shared libraries have.
noinst_LTLIBRARIES += preload/libinterpose.la
preload_libinterpose_la_SOURCES = preload/interpose.c
preload_libinterpose_la_CFLAGS = $(preload_flags)
shared_allocator = preload/liballocator.la preload/libinterpose.la

# For tests and benchmarks that link it in beside another malloc.
allocator_renames = $(foreach name,malloc free calloc realloc memalign \
	aligned_alloc posix_memalign valloc pvalloc malloc_usable_size \
	malloc_trim mallopt mallinfo2,-D$(name)=renamed_$(name) \
	-D__libc_$(name)=renamed_libc_$(name))

# modes.c asks whose mallopt() is in use, so not even -Bsymbolic may bind it.
preload_link_flags = -shared -Wl,--export-dynamic-symbol=mallopt \
	-Wl,--version-script=$(srcdir)/preload/preload.sym \
	-Wl,-z,now -Wl,-z,nodelete -Wl,-z,noseparate-code \
	-Wl,--sort-section=name

lib_LTLIBRARIES += preload/libtlsf-preload.la
preload_libtlsf_preload_la_SOURCES =
preload_libtlsf_preload_la_LIBADD = $(shared_allocator)
preload_libtlsf_preload_la_LDFLAGS = -module -avoid-version \
	$(preload_link_flags)
EXTRA_preload_libtlsf_preload_la_DEPENDENCIES = preload/preload.sym
EXTRA_DIST += preload/preload.sym
dist_man_MANS += man/tlsf-preload.7

include preload/linked.mk
