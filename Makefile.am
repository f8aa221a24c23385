ACLOCAL_AMFLAGS = -I m4

include libraries.mk

bin_PROGRAMS =
noinst_PROGRAMS =
DISTCLEANFILES = starpu-installed.macros
EXTRA_DIST += README.md doc quickstart .ci/run .clang-format .clang-tidy \
	build-aux/build-starpu-suite build-aux/check-starpu-1.4 build-aux/configure-starpu \
	build-aux/demo build-aux/fetch-starpu build-aux/job-environment.sh build-aux/lint
EXTRA_DIST += build-aux/check-circles build-aux/check-layers build-aux/debian-mirror \
	build-aux/movable-libtool build-aux/starpu-version
EXTRA_DIST += src/simgrid
EXTRA_DIST += spack/spack_repo/ramify/repo.yaml spack/spack_repo/ramify/packages/ramify/package.py \
	spack/spack_repo/ramify/packages/starpu/package.py

aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = m4/ramify.m4

# Automake passes this folder to libtool unquoted. No library records it: see movable-libtool.
%.la: private override libdir = /unused

if WITH_STARPU
include src/tools/local.mk
include src/tools/bench/local.mk
include src/tools/install.mk
endif
include enable/local.mk
include tests/local.mk
include tests/builds.mk
include examples/local.mk
include bench/local.mk
include tests/variants.mk

if !WITH_STARPU
dist-hook:
	@echo 'A tarball from a build without StarPU would lack files: configure with StarPU' >&2; exit 1
endif

distclean-local:
	rm -rf starpu-build starpu-1.4 cuda hip simgrid *-tree $(build_check_directories)

.PHONY: bench check-starpu check-starpu-1.4 demo lint soak update-manual
.PHONY: check-with-starpu starpu-suite uninstall-enable
lint: all
	$(srcdir)/build-aux/check-layers $(srcdir) $(STARPU_SOURCE)
	$(srcdir)/build-aux/check-circles $(srcdir) .
	cd $(srcdir) && CUDART_LIBS='$(CUDART_LIBS)' build-aux/lint $(STARPU_API) \
		-std=c11 -I$(abs_builddir) -D_GNU_SOURCE -Iinclude \
		-Isrc/clock/sync_clocks -iquote src -iquote tests \
		-DLIBRARIES_FROM_COMMAND='""' $(HWLOC_CFLAGS) $(starpu_cppflags) \
		$$($(MPICC) --showme:compile | sed 's/-I/-isystem /g')
