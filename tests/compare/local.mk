# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/compare/figures tests/compare/news tests/compare/subject
tests_compare_figures_LDADD = bench/compare/libcompare.la
tests_compare_news_SOURCES = tests/compare/news.cc

check_PROGRAMS += tests/compare/agreement tests/compare/mock-server \
	tests/compare/verdicts
tests_compare_agreement_LDADD = bench/compare/libcompare.la
tests_compare_verdicts_LDADD = bench/compare/libcompare.la
noinst_HEADERS += tests/compare/made-up.h

check_PROGRAMS += tests/compare/aligned-news \
	tests/compare/aligned-news-replaced tests/compare/realtime
tests_compare_aligned_news_SOURCES = tests/compare/aligned-news.cc
tests_compare_aligned_news_replaced_SOURCES = tests/compare/aligned-news.cc
tests_compare_aligned_news_replaced_CPPFLAGS = $(AM_CPPFLAGS) -DREPLACE
tests_compare_realtime_SOURCES = \
	tests/compare/realtime.c tests/compare/troubled-malloc.h
tests_compare_realtime_LDADD = -lpthread

check_PROGRAMS += tests/compare/forking-server
tests_compare_forking_server_LDADD = -lpthread

compare_tests = \
	tests/compare/baseline.sh \
	tests/compare/children.sh \
	tests/compare/latency.sh \
	tests/compare/refusals.sh \
	tests/compare/report.sh \
	tests/compare/server.sh \
	tests/compare/workers.sh
TESTS += tests/compare/agreement tests/compare/figures tests/compare/verdicts \
	$(compare_tests)
EXTRA_DIST += $(compare_tests) tests/compare/common.sh \
	tests/compare/forwarding-malloc.c tests/compare/troubled-malloc.c
