# SPDX-License-Identifier: MIT
# libtlsf-malloc: the preload's objects, as libraries for a program to link.
# lib/packaging/malloc.mk makes -ltlsf-malloc take them in unconditionally.

lib_LTLIBRARIES += preload/libtlsf-malloc.la
preload_libtlsf_malloc_la_SOURCES =
preload_libtlsf_malloc_la_LIBADD = $(shared_allocator)
preload_libtlsf_malloc_la_LDFLAGS = -version-info 0:0:0 $(preload_link_flags)
EXTRA_preload_libtlsf_malloc_la_DEPENDENCIES = preload/preload.sym

tlsfinclude_HEADERS += lib/tlsf/malloc.h
dist_man_MANS += man/tlsf-realtime.7 man/tlsf_reserve.3
dist_doc_DATA = examples/controller.cc

# The partial link needs machine code. And the optimiser would bind our calls of
# the exported names to our own, which another allocator may have displaced.
$(preload_liballocator_la_OBJECTS): override CFLAGS += -fno-lto

# The archive has one member. So any of its names brings in the constructor and
# all the rest, which leaves libc.a nothing to add, and the internal names can
# be made local. Section groups go, as on i386: the final link would discard
# ours as duplicates, with the local names in them.
preload/tlsf-malloc.o: preload/liballocator.la preload/static.ld
	$(AM_V_GEN)$(CC) $(filter -m% --target=% -B%,$(CFLAGS)) \
		$(filter -fuse-ld=lld,$(CFLAGS) $(LDFLAGS)) -r -nostdlib \
		-Wl,-T,$(srcdir)/preload/static.ld -o $@.whole \
		-Wl,--whole-archive preload/.libs/liballocator.a
	$(AM_V_at)$(OBJCOPY) --localize-hidden --remove-section=.group \
		$@.whole $@
	$(AM_V_at)rm $@.whole

if STATIC
malloc_execdir = $(libdir)
malloc_exec_LIBRARIES = preload/libtlsf-malloc-0.a
preload_libtlsf_malloc_0_a_AR = $(AR) cr
preload_libtlsf_malloc_0_a_SOURCES =
preload_libtlsf_malloc_0_a_LIBADD = preload/tlsf-malloc.o
endif

EXTRA_DIST += preload/static.ld
CLEANFILES += preload/tlsf-malloc.o
