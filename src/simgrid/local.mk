# libstarpumpi in a StarPU for SimGrid, where each rank needs its own copy of a static library.

AM_CPPFLAGS += $(STARPU_CFLAGS) -DSMPI_NO_OVERRIDE_MALLOC -include simgrid/prelude.h

src_libcore_la_SOURCES += src/simgrid/actor.c src/simgrid/actor.h src/simgrid/prelude.h \
	src/simgrid/requests.c src/simgrid/requests.h

# Do what linking the shared library would: join the backend to the front end, and hide our names,
# which could clash with the program's.
archive = src/.libs/libstarpumpi-$(STARPU_API).a
all-local: src/libstarpumpi.o
CLEANFILES += src/libstarpumpi.o
src/libstarpumpi.o: $(pkglib_LTLIBRARIES)
	$(AM_V_GEN)$(LD) -r --wrap=_starpu_mpi_coop_send --whole-archive $(archive) -o $@
	$(AM_V_at)$(OBJCOPY) --wildcard -G '*starpu_*' -G 'ramify_status_*' $@
	$(AM_V_at)rm $(archive) && $(AR) rcs $(archive) $@
