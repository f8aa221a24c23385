# `ramify enable` is installed with the source that it copies, and linked to from beside the backend.

EXTRA_DIST += enable/list-files enable/ramify-enable enable/starpu.am enable/starpu.m4

if WITH_STARPU
enable_source = $(pkgdatadir)/source

all-local: src/.libs/ramify-enable
src/.libs/ramify-enable:
	$(AM_V_at)$(MKDIR_P) $(@D) && ln -sf '$(abs_srcdir)/enable/ramify-enable' $@

install-data-local: uninstall-enable
	files=$$($(srcdir)/enable/list-files) && for file in $$files; do \
		mode=$$(test -x $(srcdir)/$$file && echo 755 || echo 644); \
		$(INSTALL) -D -m $$mode $(srcdir)/$$file "$(DESTDIR)$(enable_source)/$$file" || exit; \
	done
	$(MKDIR_P) "$(DESTDIR)$(pkglibdir)"
	ln -sfr "$(DESTDIR)$(enable_source)/enable/ramify-enable" "$(DESTDIR)$(pkglibdir)"

uninstall-local: uninstall-enable
uninstall-enable:
	rm -rf "$(DESTDIR)$(enable_source)" "$(DESTDIR)$(pkglibdir)/ramify-enable"
endif
