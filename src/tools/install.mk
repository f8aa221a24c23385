# What is installed with the command: its manual page, and the backend's second name (see run.c).

nodist_man_MANS = ramify.1
CLEANFILES += ramify.1
ramify.1: doc/ramify.1.in src/options-manual$(EXEEXT)
	$(AM_V_GEN)src/options-manual$(EXEEXT) roff >$@.options && \
	sed -e 's/[@]PACKAGE_VERSION@/$(PACKAGE_VERSION)/' -e '/^[@]OPTIONS@$$/{r $@.options' -e 'd}' \
		$< >$@ && rm $@.options

install-exec-local:
	$(MKDIR_P) "$(DESTDIR)$(pkglibdir)"
	ln -sf $(STARPU_MPI_SONAME) "$(DESTDIR)$(pkglibdir)/ramify-$(STARPU_MPI_SONAME)"

uninstall-local: uninstall-backend-alias
uninstall-backend-alias:
	rm -f "$(DESTDIR)$(pkglibdir)/ramify-$(STARPU_MPI_SONAME)"
