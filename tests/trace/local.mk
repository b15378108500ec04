# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/trace/dump tests/trace/reader tests/trace/subject
TESTS += tests/trace/analyse.sh tests/trace/reader tests/trace/record.sh

tests_trace_dump_LDADD = bench/trace/libreplay.la
tests_trace_reader_LDADD = bench/trace/libreplay.la

tests_trace_subject_CFLAGS = $(AM_CFLAGS) -fno-builtin -pthread
tests_trace_subject_LDADD = lib/libtlsf.la
tests_trace_subject_LDFLAGS = -no-install

# version-1.trace is `subject everything` as first recorded. Never remake it.
EXTRA_DIST += \
	tests/trace/analyse.sh \
	tests/trace/everything.txt \
	tests/trace/helpers.sh \
	tests/trace/peer.c \
	tests/trace/record.sh \
	tests/trace/version-1.trace
