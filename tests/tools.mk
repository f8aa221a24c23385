# Tests of StarPU's tools on Ramify, and of those that show what Ramify did.

unit_tests += tests/unit/summary

if WITH_STARPU
unit_tests += tests/unit/forecast
tests_unit_forecast_LDADD = src/libviews.la $(LDADD)
scripts += tests/starpu-tools.t tests/statistics.t tests/explain.t
endif

EXTRA_DIST += tests/api/sync_clocks.c build-aux/own-starpu.sh
