# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/trace/capture tests/trace/dump tests/trace/reader tests/trace/subject
TESTS += tests/trace/analyse.sh tests/trace/capture tests/trace/explain.sh \
	tests/trace/reader tests/trace/record.sh

tests_trace_capture_LDADD = bench/trace/libreplay.la
tests_trace_dump_LDADD = bench/trace/libreplay.la
tests_trace_reader_LDADD = bench/trace/libreplay.la

tests_trace_subject_CFLAGS = $(AM_CFLAGS) -fno-builtin -pthread
tests_trace_subject_LDADD = lib/libtlsf.la
tests_trace_subject_LDFLAGS = -no-install

# version-1.trace is `subject everything` as first recorded. Never remake it,
# nor version-2.capture, the start of what firmware.c sent from a Cortex-M0.
EXTRA_DIST += \
	tests/trace/analyse.sh \
	tests/trace/everything.txt \
	tests/trace/explain.sh \
	tests/trace/holder.c \
	tests/trace/helpers.sh \
	tests/trace/layouts.c \
	tests/trace/peer.c \
	tests/trace/record.sh \
	tests/trace/version-1.trace \
	tests/trace/version-2.capture

EXTRA_DIST += tests/trace/firmware.c tests/trace/firmware.sh

firmware_tool_checks = check-firmware-trace
phony += check-firmware-trace
check-firmware-trace: all
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/trace/firmware.sh
