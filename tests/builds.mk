# Tests of how Ramify is built, installed and linked with.

scripts += tests/layers.t
if WITH_STARPU
scripts += tests/enable.t tests/link.t
endif
EXTRA_DIST += tests/distribution.t tests/enabled.t tests/installed.sh \
	tests/link/Makefile.in tests/link/configure.ac tests/link/own_mpi.c examples/task_graph.f90 \
	build-aux/check-readme tests/link/CMakeLists.txt tests/link/graph.cpp

EXTRA_DIST += build-aux/check-starpu-tree build-aux/copy-starpu tests/seam.t \
	tests/seam/context_wait.c tests/seam/late_memory.c tests/seam/read_only_copy.c \
	tests/seam/wide_shape.c

ENABLE_RELEASE = trixie
STARPU_TREE_BUILD = starpu-tree
STARPU_TREE_TESTS = tests/backend.t tests/errors.t tests/handles.t tests/statistics.t tests/seam.t \
	tests/staggered.t
README_STEPS = demo install check
build_check_directories = enabled-*

.PHONY: check-distribution check-enable check-readme check-simgrid check-starpu-tree
check-starpu-tree:
	MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)' $(srcdir)/build-aux/check-starpu-tree "$$STARPU_TREE" \
		'$(STARPU_TREE_BUILD)' '$(STARPU_TREE_TESTS)' $(STARPU_TREE_OPTIONS)

check-enable:
	RELEASE='$(ENABLE_RELEASE)' $(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/enabled.t \
		TEST_SUITE_LOG=enable-suite.log

EXTRA_DIST += tests/simgrid.t tests/simgrid/main_status.c tests/simgrid/values.c
check-simgrid:
	$(srcdir)/build-aux/build-simgrid '$(SIMGRID_BUILD)'
	SIMGRID_BUILD='$(SIMGRID_BUILD)' $(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/simgrid.t \
		TEST_SUITE_LOG=simgrid-suite.log

check-distribution: dist
	TARBALL='$(abs_builddir)/$(distdir).tar.gz' $(MAKE) $(AM_MAKEFLAGS) check \
		TESTS=tests/distribution.t TEST_SUITE_LOG=distribution-suite.log

check-readme:
	$(srcdir)/build-aux/check-readme $(README_STEPS)
