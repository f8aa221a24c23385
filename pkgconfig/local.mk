# Each file names folders relative to itself, so that an installation can be moved.

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = pkgconfig/ramify.pc
if WITH_STARPU
pkgconfig_DATA += pkgconfig/ramify-starpu.pc
endif
EXTRA_DIST += pkgconfig/ramify.pc.in pkgconfig/ramify-starpu.pc.in
CLEANFILES += $(pkgconfig_DATA)

from_pkgconfigdir = realpath -ms --relative-to='$(pkgconfigdir)'

$(pkgconfig_DATA): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed \
		-e "s|[@]libdir@|$$($(from_pkgconfigdir) '$(libdir)')|" \
		-e "s|[@]pkglibdir@|$$($(from_pkgconfigdir) '$(pkglibdir)')|" \
		-e "s|[@]includedir@|$$($(from_pkgconfigdir) '$(includedir)')|" \
		-e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' -e 's|[@]STARPU_API@|$(STARPU_API)|' $< >$@
