# What is installed with the command: its manual page.

nodist_man_MANS = ramify.1
CLEANFILES += ramify.1
ramify.1: doc/ramify.1.in src/options-manual$(EXEEXT)
	$(AM_V_GEN)src/options-manual$(EXEEXT) roff >$@.options && \
	sed -e 's/[@]PACKAGE_VERSION@/$(PACKAGE_VERSION)/' -e '/^[@]OPTIONS@$$/{r $@.options' -e 'd}' \
		$< >$@ && rm $@.options
