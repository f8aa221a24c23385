# Unit tests print TAP themselves. MPI programs only succeed or fail, and the *.t scripts run them.

TEST_EXTENSIONS = .t
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/autotools/tap-driver.sh
T_LOG_DRIVER = $(LOG_DRIVER)
T_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP SOURCE='$(abs_srcdir)' \
	BUILD='$(abs_builddir)' MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)' SHARNESS='$(SHARNESS)' \
	STARPU_API='$(STARPU_API)' STARPU_SOURCE='$(STARPU_SOURCE)' STARPU_BUILD='$(STARPU_BUILD)';
AM_CPPFLAGS += -iquote $(srcdir)/tests

EXTRA_DIST += tests/harness.sh tests/upstream.t $(scripts)
TESTS = $(scripts) $(unit_tests)
check_PROGRAMS = $(unit_tests)
scripts =

unit_tests = tests/unit/backoff tests/unit/engine tests/unit/heap tests/unit/layout \
	tests/unit/multicast tests/unit/options tests/unit/plan tests/unit/traffic tests/unit/tree \
	tests/unit/wire
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
check_LTLIBRARIES = tests/libunit.la
tests_libunit_la_SOURCES = tests/support/cluster.c tests/support/cluster.h \
	tests/support/network.c tests/support/network.h tests/support/pattern.h tests/support/unit.h \
	src/starpu/layout.c
tests_libunit_la_LIBADD = src/libcore.la $(CMOCKA_LIBS)
LDADD = tests/libunit.la

if WITH_STARPU
# Always in our own configured tree, so that a user's is left as it is.
check-starpu: all
	MPICC='$(MPICC)' $(srcdir)/build-aux/configure-starpu '$(STARPU_SOURCE)' starpu-installed.macros \
		starpu-build
	$(srcdir)/build-aux/build-starpu-suite starpu-build $(STARPU_API)
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/upstream.t TEST_SUITE_LOG=starpu-suite.log
endif

check-starpu-1.4:
	$(srcdir)/build-aux/check-starpu-1.4 starpu-1.4 $(STARPU_1_4_OPTIONS)
