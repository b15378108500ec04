# SPDX-License-Identifier: MIT
# Every test prints TAP: C programs through tap.h, scripts through tap.sh.

TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = \
	export top_srcdir='$(abs_top_srcdir)' \
	       top_builddir='$(abs_top_builddir)' \
	       CC='$(CC)' CXX='$(CXX)' MAKE='$(MAKE)';

noinst_HEADERS += tests/support/random.h tests/support/tap.h
TESTS += tests/layers.sh
EXTRA_DIST += tests/layers.sh tests/support/prefix.sh tests/support/tap.sh

include tests/firmware/local.mk
include tests/pool/local.mk

# These test the preload or the tools, some of them beside the pools.
if PRELOAD
include tests/bound/local.mk
include tests/compare/local.mk
include tests/coverage/local.mk
include tests/debug/local.mk
include tests/fuzz/local.mk
include tests/linked/local.mk
include tests/preload/local.mk
include tests/programs/local.mk
include tests/trace/local.mk
endif
