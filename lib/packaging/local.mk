# SPDX-License-Identifier: MIT
# How other programs find the installed library: pkg-config, CMake and ld.so.

tlsfinclude_HEADERS += lib/tlsf/allocator.hpp

# Under $(libdir). They name the folders that `make install` was given, so each
# is filled in from its template only then.
package_files = \
	cmake/tlsf/tlsf-config-version.cmake \
	cmake/tlsf/tlsf-config.cmake \
	pkgconfig/tlsf-conte.pc \
	pkgconfig/tlsf.pc
EXTRA_DIST += \
	lib/packaging/tlsf-config-version.cmake.in \
	lib/packaging/tlsf-config.cmake.in \
	lib/packaging/tlsf-conte.pc.in \
	lib/packaging/tlsf-malloc.pc.in \
	lib/packaging/tlsf.pc.in

phony += install-package-files uninstall-package-files
install-data-local: install-package-files
install-package-files:
	for file in $(package_files); do \
		installed="$(DESTDIR)$(libdir)/$$file"; \
		$(MKDIR_P) "$${installed%/*}" && \
		sed -e 's|[@]prefix@|$(prefix)|' \
		    -e 's|[@]libdir@|$(libdir)|' \
		    -e 's|[@]includedir@|$(includedir)|' \
		    -e 's|[@]VERSION@|$(VERSION)|' \
		    "$(srcdir)/lib/packaging/$${file##*/}.in" >"$$installed" && \
		chmod 644 "$$installed" || exit; \
	done

uninstall-local: uninstall-package-files $(on_uninstall)
uninstall-package-files:
	for file in $(package_files); do rm -f "$(DESTDIR)$(libdir)/$$file"; done

if PRELOAD
package_files += pkgconfig/tlsf-malloc.pc
on_install = install-malloc-scripts
on_uninstall = uninstall-malloc-scripts
include lib/packaging/malloc.mk
endif

# ld.so finds a library in /usr/local/lib only through its cache, and libtool
# leaves that stale: LD_PRELOAD=libtlsf-preload.so would quietly run on glibc.
LDCONFIG = /sbin/ldconfig
refresh_loader_cache = \
	test -n "$(DESTDIR)" || \
	$(LDCONFIG) -vNX 2>/dev/null | sed -n 's|^\(/[^:]*\):.*|\1|p' | \
	while read -r folder; do \
		test "$$folder" -ef "$(libdir)" || continue; \
		echo "$(LDCONFIG)"; \
		$(LDCONFIG) || echo "Run ldconfig as root, so that" \
			"programs find the libraries in $(libdir)." >&2; \
	done

install-exec-hook: $(on_install)
	@$(refresh_loader_cache)

uninstall-hook:
	@$(refresh_loader_cache)
