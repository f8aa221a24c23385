# Tests of failures, stalls and long runs.

.PHONY: bench-outstanding check-endurance check-faults check-tiny-limits
if WITH_STARPU
scripts += tests/resilience.t tests/faults.t
case_programs += tests/resilience/trouble tests/resilience/marathon tests/resilience/outstanding
EXTRA_DIST += tests/resilience/next_version.c tests/resilience/saboteur.c tests/endurance.t \
	tests/scaling.t

check-faults:
	FAULT_STRIDE=1 $(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/faults.t

check-tiny-limits:
	EARLY_LIMIT=64K $(MAKE) $(AM_MAKEFLAGS) check \
		TESTS='tests/backend.t tests/exchange.t tests/handles.t'
	EARLY_LIMIT=64K $(MAKE) $(AM_MAKEFLAGS) check-starpu

check-endurance:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/endurance.t

bench-outstanding:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/scaling.t
	@grep 'a message' tests/scaling.log
endif
