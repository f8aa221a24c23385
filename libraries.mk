# The libraries, with their headers, pkg-config files and CMake package. A StarPU that is configured
# with --enable-ramify builds them by these same rules: see enable/starpu.am.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -iquote $(srcdir)/src $(HWLOC_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR)

noinst_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST =

include_HEADERS = include/ramify.h
pkginclude_HEADERS = include/ramify/clock.h include/ramify/device.h include/ramify/exchange.h \
	include/ramify/group.h include/ramify/pattern.h include/ramify/records.h \
	include/ramify/request.h include/ramify/status.h include/ramify/tree.h include/ramify/typed.h

# Under SimGrid a program cannot call MPI itself, and so has no use for libramify.
if !STARPU_SIMGRID
include pkgconfig/local.mk
include cmake/local.mk
endif
include src/local.mk
if WITH_STARPU
include src/starpu/local.mk
endif
