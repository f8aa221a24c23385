# Programs that watch the engine's heap, copies and warnings, through the linker.

unit_tests += tests/simulation/simulate tests/simulation/limits tests/simulation/load \
	tests/simulation/detours
metered = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=free \
	-Wl,--wrap=log_warning

tests_simulation_simulate_SOURCES = tests/simulation/main.c tests/simulation/ledger.c \
	tests/simulation/meeting.c tests/simulation/mishap.c tests/simulation/swap.c \
	tests/simulation/halo.c \
	tests/simulation/meter.c tests/simulation/meter.h \
	tests/simulation/script.c tests/simulation/script.h \
	tests/simulation/world.c tests/simulation/world.h
tests_simulation_simulate_LDFLAGS = $(metered)
tests_simulation_limits_SOURCES = tests/simulation/limits.c tests/simulation/meter.c
tests_simulation_limits_LDFLAGS = $(metered)
tests_simulation_load_SOURCES = tests/simulation/load.c tests/simulation/copies.c \
	tests/simulation/stock.c tests/simulation/stock.h tests/support/learned.c
tests_simulation_load_LDFLAGS = -Wl,--wrap=memcpy,--wrap=mempcpy,--wrap=window_init

.PHONY: check-planted check-simulation
SIMULATION_SEEDS = 1000000
check-simulation: tests/simulation/simulate
	tests/simulation/simulate 0 $(SIMULATION_SEEDS)

EXTRA_DIST += tests/planted.t
check-planted:
	SIMULATION='$(metered) $(abspath $(tests_simulation_simulate_OBJECTS))' \
		$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/planted.t
