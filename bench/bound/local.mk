# SPDX-License-Identifier: MIT

# The reader and the search, which tests/bound/longest-path uses too.
noinst_LTLIBRARIES += bench/bound/libpath.la
bench_bound_libpath_la_SOURCES = \
	bench/bound/decode.c \
	bench/bound/instruction.h \
	bench/bound/listing.c bench/bound/listing.h \
	bench/bound/path.c bench/bound/path.h
bench_bound_libpath_la_LIBADD = bench/common/libcommon.la

bin_PROGRAMS += bench/tlsf-bound
bench_tlsf_bound_SOURCES = \
	bench/bound/allocator.c bench/bound/allocator.h \
	bench/bound/image.c bench/bound/image.h \
	bench/bound/linkage.c bench/bound/linkage.h \
	bench/bound/main.c \
	bench/bound/objdump.c bench/bound/objdump.h
bench_tlsf_bound_LDADD = bench/bound/libpath.la

dist_man_MANS += man/tlsf-bound.1
