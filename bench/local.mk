EXTRA_DIST += bench/compare.sh bench/measure.sh bench/netbed bench/run

if WITH_STARPU
# These are built for the stock backend, as users' programs are.
bench_programs = bench/programs/graph bench/programs/solver bench/programs/tiles
bench_files = $(bench_programs) bench/programs/count_sends.so
check_DATA += $(bench_files)
CLEANFILES += $(bench_files)
EXTRA_DIST += $(bench_programs:=.c) bench/programs/count_sends.c bench/programs/program.h \
	tests/support/tile_interface.h

bench/programs/solver: private kernel_libs = -llapack -lblas
$(bench_programs): %: %.c bench/programs/program.h tests/support/expect.h tests/support/pattern.h \
		tests/support/tile_interface.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) $(LDFLAGS) -fvisibility=default -rdynamic $< -o $@ \
		$(stock_libs) $(kernel_libs)
bench/programs/count_sends.so: bench/programs/count_sends.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) $(LDFLAGS) -shared -fPIC $< -o $@

bench: all
	@$(PKG_CONFIG) --exists openblas || $(srcdir)/build-aux/install-packages libopenblas-serial-dev
	@$(MAKE) $(AM_MAKEFLAGS) -s $(bench_files)
	@set -f; MPIEXEC='$(MPIEXEC)' STARPU_API='$(STARPU_API)' PROGRAMS=bench/programs \
		$(srcdir)/bench/run ./ramify $(ROWS)
endif

EXTRA_DIST += bench/programs/simulated.c bench/run-simulated bench/simulate.sh build-aux/build-simgrid
SIMGRID_BUILD = simgrid

.PHONY: bench-simulated
bench-simulated:
	@$(srcdir)/build-aux/build-simgrid '$(SIMGRID_BUILD)'
	@set -f; $(srcdir)/bench/run-simulated '$(SIMGRID_BUILD)' $(ROWS)

include bench/petsc.mk
