# Unit tests print TAP themselves. MPI programs only succeed or fail, and the *.t scripts run them.

TEST_EXTENSIONS = .t
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/autotools/tap-driver.sh
T_LOG_DRIVER = $(LOG_DRIVER)
T_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP SOURCE='$(abs_srcdir)' \
	BUILD='$(abs_builddir)' MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)' SHARNESS='$(SHARNESS)' \
	STARPU_API='$(STARPU_API)' STARPU_SOURCE='$(STARPU_SOURCE)' STARPU_BUILD='$(STARPU_BUILD)';
AM_CPPFLAGS += -iquote $(srcdir)/tests

EXTRA_DIST += tests/.shellcheckrc tests/harness.sh tests/upstream.t tests/backend/case.h \
	tests/support/expect.h tests/examples/insert-snippets.awk tests/examples/snippets.c $(scripts)
TESTS = $(unit_tests) $(scripts)
check_PROGRAMS = $(unit_tests)

# Installing relinks the libraries in place, so under `make -j` these scripts run last, one by one.
selected_but = $(filter-out $(1:%=tests/%.log),$(TEST_LOGS))
tests/install.log: $(call selected_but,install starpu-tools enable link)
tests/starpu-tools.log: $(call selected_but,starpu-tools enable link)
tests/enable.log: $(call selected_but,enable link)
tests/link.log: $(call selected_but,link)

unit_tests = tests/unit/backoff tests/unit/circulant tests/unit/engine tests/unit/fit \
	tests/unit/coalesce tests/unit/estimator tests/unit/group tests/unit/hang tests/unit/heap \
	tests/unit/hostlist \
	tests/unit/hosts tests/unit/layout tests/unit/log tests/unit/multicast tests/unit/options \
	tests/unit/pace tests/unit/packing tests/unit/plan tests/unit/quantity tests/unit/summary \
	tests/unit/traffic tests/unit/tree tests/unit/wire
unit_tests += tests/unit/deputy
tests_unit_pace_SOURCES = tests/unit/pace.c tests/support/learned.c tests/support/learned.h
tests_unit_pace_LDFLAGS = -Wl,--wrap=window_init
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
check_LTLIBRARIES = tests/libunit.la
tests_libunit_la_SOURCES = tests/support/cluster.c tests/support/cluster.h \
	tests/support/rotated.c tests/support/rotated.h \
	tests/support/network.c tests/support/network.h tests/support/pattern.h tests/support/unit.h
tests_libunit_la_LIBADD = src/libcore.la
LDADD = tests/libunit.la $(CMOCKA_LIBS)

scripts = tests/api.t tests/clocks.t tests/examples.t
check_PROGRAMS += tests/api/busy_finalize tests/api/calibration tests/api/clocks \
	tests/api/group_oracle tests/api/groups tests/api/lifetime tests/api/transfers
check_PROGRAMS += tests/api/blocked_callback
tests_api_blocked_callback_LDADD = src/libramify.la
check_PROGRAMS += tests/api/closing_order
EXTRA_DIST += tests/api/opposite_orders.h
tests_api_closing_order_LDADD = src/libramify.la
tests_api_busy_finalize_LDADD = src/libramify.la
check_PROGRAMS += tests/api/switches
tests_api_switches_LDADD = src/libcore.la
tests_api_calibration_LDADD = src/libcore.la
tests_api_clocks_LDADD = src/libramify.la
tests_api_group_oracle_LDADD = src/libramify.la
tests_api_groups_LDADD = src/libramify.la
tests_api_lifetime_LDADD = src/libramify.la
tests_api_transfers_LDADD = src/libramify.la

if WITH_STARPU
unit_tests += tests/unit/bench tests/unit/forecast
tests_unit_bench_LDADD = src/libbench.la $(LDADD)
tests_unit_forecast_LDADD = src/libviews.la $(LDADD)

scripts += tests/stalls.t tests/staggered.t
scripts += tests/backend.t tests/bench.t tests/cholesky.t tests/command.t tests/errors.t \
	tests/install.t
EXTRA_DIST += tests/bench/corrupt.c

ramify_starpu_libs = src/libstarpumpi-$(STARPU_API).la $(STARPU_LIBS)

check_PROGRAMS += tests/backend/beside_context tests/backend/no_handshake
tests_backend_no_handshake_LDADD = $(ramify_starpu_libs)
tests_backend_beside_context_LDADD = src/libramify.la $(ramify_starpu_libs)

# These programs are built for the stock backend, as users' are.
stock_libs = -lstarpumpi-$(STARPU_API) $(STARPU_LIBS)
AM_CPPFLAGS += $(STARPU_CFLAGS)
cases = binding callback_tasks duplicate_recipient early_finalize early_leak early_sizes empty huge \
	interfaces late_handshake late_relay misuse mixed_bag outsiders overtake packed_interface random_graph \
	ready_sends requests restart serialized_relay subset_wait threads twin_communicators two_groups \
	wait_for_all wide_tags
cases += null_recipient partial_start same_tag shared_core short_messages slow_packing
cases += own_core strided_memory uneven_bridge
cases += blocked_callback early_limit stopped
cases += borrowed_communicator staggered_start staggered_shutdown
case_programs = $(cases:%=tests/backend/%)
check_DATA = $(case_programs)
EXTRA_DIST += $(case_programs:=.c)
CLEANFILES += $(case_programs)
$(case_programs): %: %.c tests/backend/case.h tests/support/expect.h tests/support/pattern.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) $(LDFLAGS) $< -o $@ $(stock_libs)
tests/backend/strided_memory: tests/support/tile_interface.h
tests/backend/slow_packing: tests/support/tile_interface.h

soak:
	SEEDS=200 EXCHANGE_RANKS="$$(seq 16)" EXCHANGE_ROUNDS=3000 $(MAKE) $(AM_MAKEFLAGS) check \
		TESTS='tests/backend.t tests/exchange.t'

EXTRA_DIST += tests/support/doze.c
CLEANFILES += tests/support/doze.so
tests/support/doze.so: tests/support/doze.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) -shared -fPIC $(LDFLAGS) $< -o $@

# Always in our own configured tree, so that a user's is left as it is.
starpu-suite:
	MPICC='$(MPICC)' $(srcdir)/build-aux/configure-starpu '$(STARPU_SOURCE)' starpu-installed.macros \
		starpu-build
	$(sync_clocks_environment) $(srcdir)/build-aux/build-starpu-suite starpu-build $(STARPU_API)
tests/upstream.log: starpu-suite tests/support/doze.so

check-starpu:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/upstream.t TEST_SUITE_LOG=starpu-suite.log

check-with-starpu:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='tests/upstream.t $(TESTS)'
endif

include tests/device/local.mk
include tests/exchange/local.mk
include tests/launcher/local.mk
include tests/resilience/local.mk
include tests/simulation/local.mk
include tests/tools.mk

check-starpu-1.4:
	$(srcdir)/build-aux/check-starpu-1.4 starpu-1.4 $(STARPU_1_4_OPTIONS)
