# Tests of StarPU's tools on Ramify, and of those that show what Ramify did.

if WITH_STARPU
scripts += tests/starpu-tools.t tests/statistics.t tests/heatmap.t tests/explain.t
scripts += tests/compare.t
unit_tests += tests/unit/verdict
tests_unit_verdict_LDADD = src/libviews.la src/libbench.la $(LDADD)

# For StarPU's benchmarks, before installation.
sync_clocks_environment = MPI_SYNC_CLOCKS_CFLAGS='-I$(abs_srcdir)/src/clock/sync_clocks' \
	MPI_SYNC_CLOCKS_LIBS='-L$(abs_builddir)/src/.libs -Wl,-rpath,$(abs_builddir)/src/.libs -lramify-sync-clocks'

if !STARPU_1_3
bench-starpu: all
	@MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)' $(sync_clocks_environment) \
		$(srcdir)/bench/upstream ./ramify '$(STARPU_SOURCE)'
endif

if STARPU_FXT
check-traces: all tests/backend/random_graph tests/backend/twin_communicators tests/exchange/fetch
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS=tests/traces.t TEST_SUITE_LOG=traces-suite.log
endif
endif

EXTRA_DIST += bench/upstream build-aux/check-fxt build-aux/own-starpu.sh tests/api/sync_clocks.c \
	tests/traces.t
EXTRA_DIST += tests/logs/coloured.log tests/logs/cut_number.log tests/logs/two_jobs.log

.PHONY: bench-starpu check-fxt check-traces
check-fxt:
	$(srcdir)/build-aux/check-fxt bookworm starpu-fxt/1.3
	$(srcdir)/build-aux/check-fxt trixie starpu-fxt/1.4
