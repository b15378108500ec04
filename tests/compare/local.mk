# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/compare/figures tests/compare/news tests/compare/subject
tests_compare_figures_LDADD = bench/compare/libcompare.la
tests_compare_news_SOURCES = tests/compare/news.cc

compare_tests = \
	tests/compare/children.sh \
	tests/compare/refusals.sh \
	tests/compare/report.sh
TESTS += tests/compare/figures $(compare_tests)
EXTRA_DIST += $(compare_tests) tests/compare/common.sh \
	tests/compare/forwarding-malloc.c
