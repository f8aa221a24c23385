# Tests of how Ramify is built, installed and linked with.

scripts += tests/layers.t
if WITH_STARPU
scripts += tests/enable.t tests/link.t
endif
EXTRA_DIST += tests/distribution.t tests/enabled.t tests/installed.sh \
	tests/link/Makefile.in tests/link/configure.ac tests/link/own_mpi.c examples/task_graph.f90 \
	build-aux/check-readme

ENABLE_RELEASE = trixie
README_STEPS = demo install check
build_check_directories = enabled-*

.PHONY: check-distribution check-enable check-readme
check-enable:
	RELEASE='$(ENABLE_RELEASE)' $(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/enabled.t \
		TEST_SUITE_LOG=enable-suite.log

check-distribution: dist
	TARBALL='$(abs_builddir)/$(distdir).tar.gz' $(MAKE) $(AM_MAKEFLAGS) check \
		TESTS=tests/distribution.t TEST_SUITE_LOG=distribution-suite.log

check-readme:
	$(srcdir)/build-aux/check-readme $(README_STEPS)
