# The code again, in other ways: fuzzed, simulated, under sanitizers, on other MPIs and transports.

# For the programs that compile the engine with another compiler.
engine_sources = $(src_libutil_la_SOURCES) \
	$(filter src/schedule/% src/engine/% src/link/link.h,$(src_libcore_la_SOURCES))

include tests/fuzz/local.mk
include tests/scale/local.mk

EXTRA_DIST += build-aux/check-other-mpi build-aux/check-sanitized build-aux/install-packages \
	tests/leaks.supp tests/races.supp tests/sanitized.t tests/sanitized/accesses.c \
	tests/sanitized/libraries.c tests/sanitized/lifetimes.c tests/sanitized/objects.c \
	tests/sanitized/planted.c tests/sanitized/requests.c tests/sanitized/watch.h
.PHONY: check-sanitizers check-thread-sanitizer check-mpich check-openmpi5 check-transports
build_check_directories += sanitized-address sanitized-thread mpich openmpi5

if WITH_STARPU
# The other scripts test the command and the installation, or run programs that Debian has built.
variant_scripts = tests/api.t tests/backend.t tests/clocks.t tests/errors.t tests/exchange.t \
	tests/handles.t tests/staggered.t tests/statistics.t
variant_tests = $(unit_tests) $(variant_scripts)

EXTRA_DIST += tests/transports.t
check-transports:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/transports.t TEST_SUITE_LOG=transports-suite.log

check-sanitizers:
	$(srcdir)/build-aux/check-sanitized address,undefined sanitized-address '$(variant_tests)' \
		$(AM_DISTCHECK_CONFIGURE_FLAGS)

# Unit tests have one thread.
check-thread-sanitizer:
	$(srcdir)/build-aux/check-sanitized thread sanitized-thread \
		'$(variant_scripts) tests/stalls.t' $(AM_DISTCHECK_CONFIGURE_FLAGS)

check-mpich check-openmpi5: check-%:
	$(srcdir)/build-aux/check-other-mpi $* $* '$(STARPU_SOURCE)' starpu-installed.macros \
		$(STARPU_API) $(variant_tests) tests/stalls.t tests/launcher.t
endif
