# How Ramify gets into a process and out of it. The script builds what needs flags of its own.

if WITH_STARPU
scripts += tests/launcher.t
launcher_programs = tests/launcher/cleanup tests/launcher/family tests/launcher/levels \
	tests/launcher/window
check_DATA += $(launcher_programs)
CLEANFILES += $(launcher_programs)
$(launcher_programs): %: %.c tests/launcher/transfer.h tests/backend/case.h tests/support/expect.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) $(LDFLAGS) $< -o $@ $(stock_libs)
endif
EXTRA_DIST += tests/launcher/cleanup.c tests/launcher/family.c tests/launcher/host.c \
	tests/launcher/levels.c tests/launcher/levels.f90 tests/launcher/profiler.c \
	tests/launcher/transfer.h tests/launcher/ucx_without_threads.c tests/launcher/window.c
EXTRA_DIST += tests/launcher/context.c
EXTRA_DIST += tests/launcher/query.c
EXTRA_DIST += tests/launcher/move_segments.c
