# The code again, built in other ways: fuzzed, simulated, under sanitizers, and on other MPIs.

# For the programs that compile the engine with another compiler.
engine_sources = $(src_libutil_la_SOURCES) \
	$(filter src/schedule/% src/engine/% src/link/link.h,$(src_libcore_la_SOURCES))

include tests/fuzz/local.mk
include tests/scale/local.mk

EXTRA_DIST += build-aux/check-other-mpi build-aux/check-sanitized build-aux/install-packages \
	build-aux/step.sh tests/leaks.supp tests/races.supp
.PHONY: check-sanitizers check-thread-sanitizer check-mpich check-openmpi5 clean-variants

distclean-local: clean-variants
clean-variants:
	rm -rf sanitized-address sanitized-thread mpich openmpi5

if WITH_STARPU
# These test the command and the installation, or run programs that Debian built for its own MPI.
unportable_tests = tests/bench.t tests/cholesky.t tests/command.t tests/install.t
variant_tests = $(filter-out $(unportable_tests),$(scripts)) $(unit_tests)

check-sanitizers:
	$(srcdir)/build-aux/check-sanitized address,undefined sanitized-address '$(variant_tests)' \
		$(AM_DISTCHECK_CONFIGURE_FLAGS)

# Unit tests have one thread.
check-thread-sanitizer:
	$(srcdir)/build-aux/check-sanitized thread sanitized-thread '$(filter %.t,$(variant_tests))' \
		$(AM_DISTCHECK_CONFIGURE_FLAGS)

check-mpich check-openmpi5: check-%:
	$(srcdir)/build-aux/check-other-mpi $* $* '$(STARPU_SOURCE)' starpu-installed.macros \
		$(STARPU_API) $(variant_tests)
endif
