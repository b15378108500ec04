# SPDX-License-Identifier: MIT
# Makes a plain -ltlsf-malloc enough, even if the program never names malloc.
#
# A linker drops a library that nothing before it needs, and flags that forbid
# this do not survive build systems, which reorder them. So libtlsf-malloc.so
# and .a are linker scripts, as glibc's libm.so and libm.a are. Each names an
# object that needs the library, and then the library itself.

malloc_anchor = libtlsf-malloc-anchor.o

all-local: lib/packaging/$(malloc_anchor)
lib/packaging/$(malloc_anchor): lib/packaging/anchor.c lib/tlsf/malloc.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(COMPILE) -fPIC -fno-lto -c -o $@ \
		$(srcdir)/lib/packaging/anchor.c

EXTRA_DIST += lib/packaging/anchor.c
CLEANFILES += lib/packaging/$(malloc_anchor)

# $(call install_malloc_script,NAME,LIBRARY). libtool has left a link there.
# ldconfig knows a script by the words in the comment.
install_malloc_script = \
	script="$(DESTDIR)$(libdir)/$(1)" && rm -f "$$script" && \
	printf '%s\n' '/* GNU ld script: see tlsf_reserve(3). */' \
		'INPUT($(malloc_anchor) $(2))' >"$$script" && \
	chmod 644 "$$script"

phony += install-malloc-scripts uninstall-malloc-scripts
install-malloc-scripts: lib/packaging/$(malloc_anchor)
	$(INSTALL_DATA) lib/packaging/$(malloc_anchor) "$(DESTDIR)$(libdir)"
	$(call install_malloc_script,libtlsf-malloc.so,libtlsf-malloc.so.0)
if STATIC
	$(call install_malloc_script,libtlsf-malloc.a,libtlsf-malloc-0.a)
endif

uninstall-malloc-scripts:
	for file in $(malloc_anchor) libtlsf-malloc.so libtlsf-malloc.a; do \
		rm -f "$(DESTDIR)$(libdir)/$$file"; \
	done
