# Each file names folders relative to itself, so that an installation can be moved.

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = pkgconfig/ramify.pc
if WITH_STARPU
pkgconfig_DATA += pkgconfig/ramify-starpu.pc
endif
EXTRA_DIST += pkgconfig/ramify.pc.in pkgconfig/ramify-starpu.pc.in
CLEANFILES += $(pkgconfig_DATA)

# fill_in_for DIR: the recipe that makes a file for that folder from its template.
fill_in_for = $(MKDIR_P) $(@D) && sed \
	-e "s|[@]libdir@|$$(realpath -ms --relative-to='$1' '$(libdir)')|" \
	-e "s|[@]pkglibdir@|$$(realpath -ms --relative-to='$1' '$(pkglibdir)')|" \
	-e "s|[@]includedir@|$$(realpath -ms --relative-to='$1' '$(includedir)')|" \
	-e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' -e 's|[@]STARPU_API@|$(STARPU_API)|' $< >$@

$(pkgconfig_DATA): %: %.in Makefile
	$(AM_V_GEN)$(call fill_in_for,$(pkgconfigdir))
