# SPDX-License-Identifier: MIT
# host/ is part of make check. The rest needs cross compilers and QEMU.

firmware_host_tests = \
	tests/firmware/host/heap \
	tests/firmware/host/linux \
	tests/firmware/host/mini

check_PROGRAMS += $(firmware_host_tests)
TESTS += $(firmware_host_tests)

tests_firmware_host_heap_CPPFLAGS = $(AM_CPPFLAGS) -DTESTS_ON_LIBTLSF
tests_firmware_host_heap_LDADD = lib/libtlsf.la
tests_firmware_host_heap_LDFLAGS = -no-install
tests_firmware_host_linux_LDADD = lib/libtlsf.la
tests_firmware_host_linux_LDFLAGS = -no-install -pthread
tests_firmware_host_mini_LDADD = lib/libtlsf.la
tests_firmware_host_mini_LDFLAGS = -no-install

# These link the library as firmware does, without TLSF_LINUX.
bare_tests = \
	tests/firmware/host/bare-libc \
	tests/firmware/host/bare-ports \
	tests/firmware/host/bare-table \
	tests/firmware/host/bare-unlocked
TESTS += $(bare_tests)
CLEANFILES += $(bare_tests)

$(bare_tests): %: %.c $(lib_libtlsf_la_SOURCES)
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -O0 -o $@ $< \
		$(srcdir)/lib/*.c

EXTRA_DIST += \
	tests/firmware/bench.sh \
	tests/firmware/capacity.c \
	tests/firmware/contend.h \
	tests/firmware/core.sh \
	tests/firmware/count.c \
	tests/firmware/counter.h \
	tests/firmware/cross.sh \
	tests/firmware/double-free.c \
	tests/firmware/figures.sh \
	tests/firmware/footprint.c \
	tests/firmware/footprint.sh \
	tests/firmware/freertos.c \
	tests/firmware/hello.c \
	tests/firmware/host/bare-libc.c \
	tests/firmware/host/bare-ports.c \
	tests/firmware/host/bare-table.c \
	tests/firmware/host/bare-unlocked.c \
	tests/firmware/host/simulator.c \
	tests/firmware/interrupts.c \
	tests/firmware/libc.c \
	tests/firmware/libc.sh \
	tests/firmware/lwip.c \
	tests/firmware/new.cc \
	tests/firmware/overrun.c \
	tests/firmware/replace.c \
	tests/firmware/rtos.sh \
	tests/firmware/stand-in/FreeRTOS.h \
	tests/firmware/stand-in/arch/cc.h \
	tests/firmware/stand-in/idle-kernel.c \
	tests/firmware/stand-in/lwipopts.h \
	tests/firmware/stand-in/task.h \
	tests/firmware/suite.sh \
	tests/firmware/systick.h \
	tests/firmware/table.c \
	tests/firmware/timer.h \
	tests/firmware/way.h \
	tests/firmware/ways.sh

run_firmware = $(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/firmware

# Each prints TAP, and make -j runs them side by side.
firmware_cores = $(addprefix check-firmware-,cortex-m0 cortex-m3 powerpc \
	rv32im rv32imac)
firmware_scripts = $(addprefix check-firmware-,footprint libc rtos)

phony += bench-firmware check-firmware check-firmware-align4 \
	$(firmware_cores) $(firmware_scripts)

check-firmware: $(firmware_tool_checks) $(firmware_cores) check-firmware-align4 $(firmware_scripts)

$(firmware_cores):
	@$(run_firmware)/core.sh $(@:check-firmware-%=%)

check-firmware-align4:
	@$(run_firmware)/core.sh cortex-m3 -Os -DTLSF_ALIGN=4

$(firmware_scripts): $(single_DATA)
	@$(run_firmware)/$(@:check-firmware-%=%).sh

bench-firmware:
	@$(run_firmware)/bench.sh
