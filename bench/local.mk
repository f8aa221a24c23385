EXTRA_DIST += bench/netbed bench/run

if WITH_STARPU
bench: all
	@set -f; MPIEXEC='$(MPIEXEC)' STARPU_API='$(STARPU_API)' $(srcdir)/bench/run ./ramify $(ROWS)
endif

include bench/petsc.mk
