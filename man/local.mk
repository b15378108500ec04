# SPDX-License-Identifier: MIT
# The manual of the pool library. Other pages are listed with their subjects.

dist_man_MANS += \
	man/add_new_area.3 \
	man/init_memory_pool.3 \
	man/malloc_ex.3 \
	man/tlsf.7 \
	man/tlsf_allocator.3 \
	man/tlsf_create.3 \
	man/tlsf_malloc.3 \
	man/tlsf_pool_create.3 \
	man/tlsf_pool_free_deferred.3 \
	man/tlsf_pool_set_grow.3 \
	man/tlsf_pool_set_lock.3 \
	man/tlsf_pool_set_misuse_hook.3 \
	man/tlsf_pool_stats.3 \
	man/tlsf_pool_walk.3

# Prints "PAGE ALIAS" for each name in the NAME section of a section 3 page
# that has no page of its own.
list_man_aliases = \
	for page in $(dist_man_MANS); do \
		case $$page in *.3) ;; *) continue ;; esac; \
		for name in $$(sed '1,/^\.SH NAME/d; s/,/ /g; /\\-/{s/\\-.*//;q;}' \
				"$(srcdir)/$$page"); do \
			test -e "$(srcdir)/man/$$name.3" || \
				echo "$$(basename $$page) $$name.3"; \
		done; \
	done

phony += install-man-aliases uninstall-man-aliases
install-data-hook: install-man-aliases
install-man-aliases:
	@$(list_man_aliases) | while read -r page alias; do \
		$(LN_S) -f "$$page" "$(DESTDIR)$(man3dir)/$$alias" || exit; \
	done

uninstall-local: uninstall-man-aliases
uninstall-man-aliases:
	@$(list_man_aliases) | while read -r page alias; do \
		rm -f "$(DESTDIR)$(man3dir)/$$alias"; \
	done
