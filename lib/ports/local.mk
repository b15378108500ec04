# SPDX-License-Identifier: MIT
# The firmware interfaces, which libtlsf.so has too, and the ports.

lib_libtlsf_la_SOURCES += \
	lib/heaps_calls.c \
	lib/heaps_inspect.c \
	lib/heaps_install.c \
	lib/heaps_lock.c \
	lib/heaps_mini.c \
	lib/heaps_table.c \
	lib/internal/heaps.h \
	lib/internal/recording.h \
	lib/internal/trace_format.h \
	lib/internal/heaps_table.h

tlsfinclude_HEADERS += \
	lib/tlsf/heap.h \
	lib/tlsf/heap_new.hpp \
	lib/tlsf/interrupts.h \
	lib/tlsf/lwip.h \
	lib/tlsf/mini.h \
	lib/tlsf/trace.h

port_sources = \
	lib/ports/example/board.ld \
	lib/ports/example/main.c \
	lib/ports/example/start.c \
	lib/ports/freertos.c \
	lib/ports/libc.c \
	lib/ports/libc.h \
	lib/ports/lwip.c \
	lib/ports/newlib.c \
	lib/ports/picolibc.c \
	lib/ports/trace.c

EXTRA_DIST += $(port_sources) CMakeLists.txt lib/CMakeLists.txt \
	lib/packaging/single.awk

# Firmware compiles the library with its own compiler, so the source is installed.
firmwaredir = $(pkgdatadir)
nobase_firmware_DATA = COPYING $(lib_libtlsf_la_SOURCES) lib/tlsf.h \
	$(tlsfinclude_HEADERS) $(conte_HEADERS) $(port_sources) lib/CMakeLists.txt \
	lib/libtlsf.sym

# The same for IDEs that want few files: one for the library, and one a port.
singledir = $(firmwaredir)/single
single_DATA = $(addprefix single/tlsf,.c _freertos.c _lwip.c _newlib.c \
	_picolibc.c _trace.c)
CLEANFILES += $(single_DATA)

join_sources = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -f $(srcdir)/lib/packaging/single.awk $(1) >$@.tmp && mv $@.tmp $@

$(single_DATA): lib/packaging/single.awk $(nobase_firmware_DATA)
single/tlsf.c:
	$(call join_sources,$(srcdir)/lib/*.c)
single/tlsf_freertos.c single/tlsf_lwip.c single/tlsf_trace.c:
	$(call join_sources,$(@:single/tlsf_%=$(srcdir)/lib/ports/%))
single/tlsf_newlib.c single/tlsf_picolibc.c:
	$(call join_sources,$(srcdir)/lib/ports/libc.c \
		$(@:single/tlsf_%=$(srcdir)/lib/ports/%))

dist_man_MANS += \
	man/HeapInit.3 \
	man/heap_install.3 \
	man/tlsf-firmware.7 \
	man/tlsf_interrupts_lock.3 \
	man/tlsf_lwip_malloc.3 \
	man/tlsf_trace_write.3
