ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -iquote $(srcdir)/src $(HWLOC_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR)

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
CLEANFILES =
DISTCLEANFILES = starpu-installed.macros
EXTRA_DIST = README.md doc quickstart .ci/run .clang-format .clang-tidy \
	build-aux/build-starpu-suite build-aux/check-starpu-1.4 build-aux/configure-starpu \
	build-aux/demo build-aux/fetch-starpu build-aux/job-environment.sh build-aux/lint

include_HEADERS = include/ramify.h
pkginclude_HEADERS = include/ramify/clock.h include/ramify/exchange.h include/ramify/group.h \
	include/ramify/records.h include/ramify/request.h include/ramify/status.h include/ramify/tree.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = ramify.pc

include src/local.mk
if WITH_STARPU
include src/starpu/local.mk
include src/tools/local.mk
include src/tools/bench/local.mk
endif
include tests/local.mk
include examples/local.mk
include bench/local.mk
include tests/variants.mk

distclean-local:
	rm -rf starpu-build starpu-1.4

.PHONY: bench check-starpu check-starpu-1.4 demo lint soak update-manual
lint: ramify_config.h
	cd $(srcdir) && build-aux/lint $(STARPU_API) -std=c11 -I$(abs_builddir) -D_GNU_SOURCE -Iinclude \
		-iquote src -iquote tests -DLIBRARIES_FROM_COMMAND='""' $(HWLOC_CFLAGS) $(starpu_cppflags) \
		$$($(MPICC) --showme:compile | sed 's/-I/-isystem /g')
