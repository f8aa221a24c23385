# `make bench-petsc`. Nothing else needs PETSc, so configure does not look for it.

EXTRA_DIST += bench/run-petsc

.PHONY: bench-petsc
if WITH_STARPU
EXTRA_PROGRAMS = bench/versus-petsc
CLEANFILES += bench/versus-petsc$(EXEEXT)
bench_versus_petsc_SOURCES = $(bench_frame_sources) $(src_libramify_la_SOURCES) \
	bench/message_count.c bench/message_count.h \
	bench/petsc_methods.c bench/petsc_methods.h bench/petsc_modes.c
bench_versus_petsc_CPPFLAGS = $(src_ramify_bench_CPPFLAGS) $(PETSC_CFLAGS)
bench_versus_petsc_LDADD = $(src_ramify_bench_LDADD) $(PETSC_LIBS)
bench_versus_petsc_DEPENDENCIES = src/libbench.la $(src_libramify_la_LIBADD)

bench-petsc:
	$(PKG_CONFIG) --exists PETSc || $(srcdir)/build-aux/install-packages libpetsc-real-dev
	@$(MAKE) $(AM_MAKEFLAGS) bench/versus-petsc$(EXEEXT) \
		PETSC_CFLAGS="$$($(PKG_CONFIG) --cflags PETSc)" PETSC_LIBS="$$($(PKG_CONFIG) --libs PETSc)"
	@$(srcdir)/bench/run-petsc bench/versus-petsc$(EXEEXT) $(TABLES)
endif
