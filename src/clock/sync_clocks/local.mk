# The mpi_sync_clocks interface. It has a folder of its own, off every search path, so that it
# neither hides the library of that name nor enters a build of StarPU unasked.

syncclocksdir = $(pkglibdir)/mpi_sync_clocks
syncclocks_HEADERS = src/clock/sync_clocks/mpi_sync_clocks.h
syncclocks_DATA = mpi_sync_clocks.pc
syncclocks_LTLIBRARIES = src/libramify-sync-clocks.la
src_libramify_sync_clocks_la_SOURCES = src/clock/sync_clocks/mpi_sync_clocks.c src/link/mpi_check.c
src_libramify_sync_clocks_la_LIBADD = src/libclock.la src/libutil.la $(MPI_LIBS)
src_libramify_sync_clocks_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^mpi_sync_clocks_' \
	-Wl,--no-undefined
EXTRA_src_libramify_sync_clocks_la_DEPENDENCIES = Makefile

CLEANFILES += mpi_sync_clocks.pc
mpi_sync_clocks.pc: Makefile
	$(AM_V_GEN)printf '%s\n' 'Name: mpi_sync_clocks' \
		"Description: What StarPU uses of mpi_sync_clocks, over Ramify's clocks" \
		'Version: $(PACKAGE_VERSION)' 'Cflags: -I$${pcfiledir}' \
		'Libs: -L$${pcfiledir} -Wl,-rpath,$${pcfiledir} -lramify-sync-clocks' >$@
