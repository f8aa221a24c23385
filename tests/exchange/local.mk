scripts += tests/exchange.t
unit_tests += tests/exchange/costs tests/exchange/overlay tests/exchange/queries
tests_exchange_costs_SOURCES = tests/exchange/costs.c tests/simulation/meter.c
tests_exchange_costs_LDFLAGS = $(metered) -Wl,--wrap=report_collective
EXTRA_DIST += tests/exchange/buffers.h tests/exchange/fake_hosts.h tests/exchange/tasks.h
check_PROGRAMS += tests/exchange/buffers tests/exchange/errors tests/exchange/memory \
	tests/exchange/patterns tests/exchange/records tests/exchange/disagreement tests/exchange/late
check_PROGRAMS += tests/exchange/conveniences tests/exchange/counted tests/exchange/persistent
tests_exchange_conveniences_LDADD = src/libramify.la
tests_exchange_counted_LDADD = src/libramify.la
tests_exchange_persistent_LDADD = src/libramify.la
tests_exchange_buffers_LDADD = src/libramify.la
tests_exchange_disagreement_LDADD = src/libramify.la
tests_exchange_errors_LDADD = src/libramify.la
tests_exchange_late_LDADD = src/libramify.la
tests_exchange_memory_LDADD = src/libramify.la
tests_exchange_patterns_LDADD = src/libramify.la
tests_exchange_records_LDADD = src/libramify.la

if WITH_STARPU
scripts += tests/handles.t
check_PROGRAMS += tests/exchange/fetch tests/exchange/handles tests/exchange/last_minute \
	tests/exchange/own_tags tests/exchange/throttled tests/exchange/unregistered
check_PROGRAMS += tests/exchange/shared_tag
tests_exchange_shared_tag_LDADD = $(ramify_starpu_libs)
tests_exchange_fetch_LDADD = $(ramify_starpu_libs)
tests_exchange_handles_LDADD = $(ramify_starpu_libs)
tests_exchange_last_minute_LDADD = $(ramify_starpu_libs)
tests_exchange_own_tags_LDADD = $(ramify_starpu_libs)
tests_exchange_throttled_LDADD = $(ramify_starpu_libs)
tests_exchange_unregistered_LDADD = $(ramify_starpu_libs)
endif
