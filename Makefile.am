# SPDX-License-Identifier: MIT
# One non-recursive build; each folder lists its own files in a local.mk.

ACLOCAL_AMFLAGS = -I build-aux/m4

WARNINGS = -Wall -Wextra -Wshadow -Wundef -Wvla -Wwrite-strings
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib
AM_CFLAGS = -std=gnu11 $(WARNINGS) -Wmissing-prototypes -Wstrict-prototypes
AM_CXXFLAGS = -std=gnu++17 $(WARNINGS)

bin_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
dist_man_MANS =
lib_LTLIBRARIES =
noinst_HEADERS =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
pkglib_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .ci/install-packages quickstart
EXTRA_LTLIBRARIES =
EXTRA_PROGRAMS =
TESTS =
phony =

include lib/local.mk
include lib/packaging/local.mk
if PRELOAD
include preload/local.mk
include bench/local.mk
endif
include man/local.mk
include tests/local.mk

.PHONY: $(phony)
