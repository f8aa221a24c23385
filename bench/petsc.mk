# `make bench-petsc` and `make bench-halo`. Nothing else needs PETSc, so configure does not look for it.

EXTRA_DIST += bench/run-halo bench/run-petsc
need_petsc = $(PKG_CONFIG) --exists PETSc || $(srcdir)/build-aux/install-packages libpetsc-real-dev
with_petsc = PETSC_CFLAGS="$$($(PKG_CONFIG) --cflags PETSc)" PETSC_LIBS="$$($(PKG_CONFIG) --libs PETSc)"

.PHONY: bench-halo bench-petsc
EXTRA_PROGRAMS = bench/halo/halo
CLEANFILES += bench/halo/halo$(EXEEXT)
bench_halo_halo_SOURCES = bench/halo/halo.h bench/halo/main.c bench/halo/by_mpi.c \
	bench/halo/by_petsc.c bench/halo/by_ramify.c
bench_halo_halo_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CFLAGS)
bench_halo_halo_LDADD = src/libramify.la $(PETSC_LIBS)
bench_halo_halo_LDFLAGS = -no-install

bench-halo:
	$(need_petsc)
	@$(MAKE) $(AM_MAKEFLAGS) bench/halo/halo$(EXEEXT) $(with_petsc)
	@$(srcdir)/bench/run-halo bench/halo/halo$(EXEEXT) $(TABLES)

if WITH_STARPU
EXTRA_PROGRAMS += bench/versus-petsc
CLEANFILES += bench/versus-petsc$(EXEEXT)
bench_versus_petsc_SOURCES = $(bench_frame_sources) $(src_libramify_la_SOURCES) \
	bench/message_count.c bench/message_count.h \
	bench/petsc_methods.c bench/petsc_methods.h bench/petsc_modes.c
bench_versus_petsc_CPPFLAGS = $(src_ramify_bench_CPPFLAGS) $(PETSC_CFLAGS)
bench_versus_petsc_LDADD = $(src_ramify_bench_LDADD) $(PETSC_LIBS)
bench_versus_petsc_DEPENDENCIES = src/libbench.la $(src_libramify_la_LIBADD)

bench-petsc:
	$(need_petsc)
	@$(MAKE) $(AM_MAKEFLAGS) bench/versus-petsc$(EXEEXT) $(with_petsc)
	@$(srcdir)/bench/run-petsc bench/versus-petsc$(EXEEXT) $(TABLES)
endif
