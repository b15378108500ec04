# SPDX-License-Identifier: MIT
# The allocator is instrumented, but not linked with the sanitizer: see lines.c.

sharing_sources = bench/sharing/lines.c bench/sharing/lines.h \
	bench/sharing/main.c
sharing_compile = $(CC) -I$(srcdir) $(AM_CPPFLAGS) $(AM_CFLAGS) -O1 -fno-builtin \
	$(allocator_renames)

bench/sharing/sharing: $(preload_liballocator_la_SOURCES) $(sharing_sources)
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(sharing_compile) -w -fsanitize=thread -r -nostdlib -o $@.o \
		$(filter-out %.h $(addprefix %,$(sharing_sources)),$^)
	$(AM_V_CCLD)$(sharing_compile) -pthread -o $@ $@.o \
		$(filter $(addprefix %,$(filter %.c,$(sharing_sources))),$^)

phony += bench-sharing
bench-sharing: bench/sharing/sharing
	@echo 'Cache lines taken from other threads, per call'
	@printf '%-10s%7s%7s%7s%7s\n' threads 2 8 32 64
	@for row in own producer hand-on; do \
		printf '%-10s' $$row; \
		for threads in 2 8 32 64; do \
			printf '  ' && $< $$row $$threads || exit; \
		done; \
		echo; \
	done

EXTRA_DIST += $(sharing_sources)
CLEANFILES += bench/sharing/sharing bench/sharing/sharing.o
