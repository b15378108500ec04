# SPDX-License-Identifier: MIT
# Tests of libtlsf-malloc, as it is installed.

linked_tests = \
	tests/linked/calls.sh \
	tests/linked/linking.sh \
	tests/linked/realtime.sh
TESTS += $(linked_tests)
EXTRA_DIST += $(linked_tests) \
	tests/linked/consumer/CMakeLists.txt \
	tests/linked/linked.sh \
	tests/linked/silent.cc \
	tests/linked/subject.c
