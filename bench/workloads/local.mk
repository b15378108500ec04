# SPDX-License-Identifier: MIT
# -fno-builtin keeps the compiler from pairing off or merging the calls.

check_PROGRAMS += bench/workloads/workload bench/workloads/new-delete \
	bench/workloads/warm

bench_workloads_workload_SOURCES = \
	bench/workloads/growth.c \
	bench/workloads/lifetimes.c \
	bench/workloads/main.c \
	bench/workloads/population.c \
	bench/workloads/processes.c \
	bench/workloads/threads.c \
	bench/workloads/workload.h
bench_workloads_workload_CFLAGS = $(AM_CFLAGS) -fno-builtin -pthread

bench_workloads_new_delete_SOURCES = bench/workloads/new-delete.cc
bench_workloads_new_delete_CXXFLAGS = $(AM_CXXFLAGS) -fno-builtin

check_LTLIBRARIES += bench/workloads/libfloor.la
bench_workloads_libfloor_la_SOURCES = bench/workloads/floor.c
bench_workloads_libfloor_la_CFLAGS = $(AM_CFLAGS) -fno-builtin
bench_workloads_libfloor_la_LDFLAGS = -module -avoid-version -shared \
	-rpath /nowhere

EXTRA_DIST += \
	bench/workloads/programs.sh \
	bench/workloads/programs/generate.awk \
	bench/workloads/programs/index.pl \
	bench/workloads/programs/ledger.tcl \
	bench/workloads/programs/mail.rb \
	bench/workloads/programs/orders.py \
	bench/workloads/programs/owners.xsl \
	bench/workloads/programs/paths.cmake \
	bench/workloads/programs/reach.lp \
	bench/workloads/programs/routes.lua \
	bench/workloads/programs/sales.sql \
	bench/workloads/programs/words.awk \
	bench/workloads/run.sh \
	bench/workloads/table.awk

phony += bench
bench: all bench/workloads/workload bench/workloads/new-delete \
		bench/workloads/libfloor.la bench/workloads/warm bench/mixes/mix
	@top_builddir='$(abs_top_builddir)' bash $(srcdir)/bench/workloads/run.sh
	@test -n "$$ONLY$$SET" || { echo && $(run_mixes); }
