# SPDX-License-Identifier: MIT
# Black-box tests of the preload: case.h says how a case is written and run.

check_PROGRAMS += tests/preload/cases
tests_preload_cases_SOURCES = \
	$(preload_soak_sources) \
	tests/bound/meter.c tests/bound/meter.h \
	tests/preload/bound.c \
	tests/preload/breach.c \
	tests/preload/bystander.c tests/preload/bystander.h \
	tests/preload/confine.c tests/preload/confine.h \
	tests/preload/edges.c \
	tests/preload/failures.c \
	tests/preload/fixed.c \
	tests/preload/footprint.c \
	tests/preload/forks.c \
	tests/preload/guards.c \
	tests/preload/guests.c \
	tests/preload/huge.c \
	tests/preload/inversion.c \
	tests/preload/kernel.c tests/preload/kernel.h \
	tests/preload/life.c tests/preload/life.h \
	tests/preload/lifecycle.c \
	tests/preload/lost.c \
	tests/preload/machine.c \
	tests/preload/model.c \
	tests/preload/own.c \
	tests/preload/own_misuse.c \
	tests/preload/own_threads.c \
	tests/preload/race.c tests/preload/race.h \
	tests/preload/races.c \
	tests/preload/reports.c \
	tests/preload/reserve.c \
	tests/preload/residency.c \
	tests/preload/space.c \
	tests/preload/step.c tests/preload/step.h \
	tests/preload/subjects.c \
	tests/preload/tuning.c \
	tests/preload/zeros.c
preload_soak_sources = \
	tests/preload/blocks.c tests/preload/blocks.h \
	tests/preload/main.c tests/preload/case.h \
	tests/preload/owner.c tests/preload/owner.h \
	tests/preload/process.c tests/preload/process.h \
	tests/preload/soak.c \
	tests/preload/traffic.c tests/preload/traffic.h \
	tests/preload/validator.h
# Without -fno-builtin the compiler would drop calls whose block is not used.
tests_preload_cases_CFLAGS = $(AM_CFLAGS) -fno-builtin -pthread
tests_preload_cases_LDFLAGS = -no-install -Wl,-z,now

# The preload with the validator added. It is never installed.
check_LTLIBRARIES += tests/preload/libtlsf-preload-validated.la
tests_preload_libtlsf_preload_validated_la_SOURCES = tests/preload/validator.c
tests_preload_libtlsf_preload_validated_la_CFLAGS = $(preload_flags)
tests_preload_libtlsf_preload_validated_la_LIBADD = $(shared_allocator)
tests_preload_libtlsf_preload_validated_la_LDFLAGS = -module -avoid-version \
	-shared -rpath /nowhere -Wl,-z,now

check_PROGRAMS += tests/preload/sizes
tests_preload_sizes_SOURCES = tests/preload/sizes.c preload/os/size.c
TESTS += tests/preload/sizes

preload_tests = \
	tests/preload/lives.sh \
	tests/preload/stepped.sh \
	tests/preload/unstepped.sh \
	tests/preload/validator.sh \
	tests/preload/limits.sh \
	tests/preload/settings.sh \
	tests/preload/symbols.sh
TESTS += $(preload_tests)
EXTRA_DIST += $(preload_tests) \
	tests/preload/.clang-tidy \
	tests/preload/cases.sh \
	tests/preload/cross.sh \
	tests/preload/launch.sh

# Run by hand, to show that the cases marked like_glibc describe glibc.
check-cases-on-glibc: tests/preload/cases
	$(AM_TESTS_ENVIRONMENT) PRELOAD= bash $(srcdir)/tests/preload/cases.sh

check-soak: preload/libtlsf-preload.la tests/preload/cases
	$(AM_TESTS_ENVIRONMENT) \
		bash $(srcdir)/tests/preload/cases.sh 'soak|any_point' 8

cross_checks = check-cross-aarch64-64k check-cross-armhf check-cross-i386

check-cross: $(cross_checks)
$(cross_checks) check-cross-aarch64:
	+$(AM_TESTS_ENVIRONMENT) \
		bash $(srcdir)/tests/preload/cross.sh $(@:check-cross-%=%)

# ThreadSanitizer has a malloc of its own, which libc goes on using.
tsan_sources = $(preload_liballocator_la_SOURCES) tests/preload/validator.c \
	 $(preload_soak_sources)

tests/preload/soak-tsan: $(tsan_sources)
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) -O1 -g -fno-builtin \
		-fsanitize=thread -pthread -o $@ $(filter %.c,$^) \
		$(allocator_renames)

check-tsan: tests/preload/soak-tsan
	$(AM_TESTS_ENVIRONMENT) CASES=$(abs_builddir)/tests/preload/soak-tsan \
		PRELOAD= ALLOCATOR=soak-tsan \
		bash $(srcdir)/tests/preload/cases.sh

CLEANFILES += tests/preload/soak-tsan
phony += $(cross_checks) check-cross-aarch64 check-cross
phony += check-cases-on-glibc check-soak check-tsan
