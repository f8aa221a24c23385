# libstarpumpi: StarPU's unmodified front end, and our backend in place of mpi/src/mpi/.

AM_DISTCHECK_CONFIGURE_FLAGS = --with-starpu-source='$(STARPU_SOURCE)' \
	--with-starpu-build='$(STARPU_BUILD)' MPICC='$(MPICC)' PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)'

starpu_cppflags = $(STARPU_CFLAGS) $(FXT_CFLAGS) -DBUILDING_STARPU -isystem $(STARPU_BUILD)/src \
	-isystem $(STARPU_SOURCE)/src -isystem $(STARPU_SOURCE)/mpi/src

# Each is a line that includes the file of that name in StarPU's tree, which may be read-only.
front_end = \
	front-end/starpu_mpi.c front-end/starpu_mpi_cache.c front-end/starpu_mpi_cache_stats.c \
	front-end/starpu_mpi_collective.c front-end/starpu_mpi_coop_sends.c \
	front-end/starpu_mpi_datatype.c front-end/starpu_mpi_fortran.c front-end/starpu_mpi_helper.c \
	front-end/starpu_mpi_init.c front-end/starpu_mpi_private.c front-end/starpu_mpi_req.c \
	front-end/starpu_mpi_select_node.c front-end/starpu_mpi_stats.c \
	front-end/starpu_mpi_task_insert.c front-end/starpu_mpi_task_insert_fortran.c \
	front-end/load_balancer/load_balancer.c \
	front-end/load_balancer/policy/data_movements_interface.c \
	front-end/load_balancer/policy/load_data_interface.c \
	front-end/load_balancer/policy/load_heat_propagation.c
if !STARPU_1_3
front_end += front-end/starpu_mpi_tags.c
endif

$(front_end): Makefile
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_at)echo '#include "$(STARPU_SOURCE)/mpi/src/$(@:front-end/%=%)"' >$@
CLEANFILES += $(front_end)

noinst_LTLIBRARIES += src/libfrontend.la
nodist_src_libfrontend_la_SOURCES = $(front_end)
src_libfrontend_la_CPPFLAGS = -D_GNU_SOURCE $(starpu_cppflags)
src_libfrontend_la_CFLAGS = -pthread -w

include_HEADERS += include/ramify_starpu.h
pkglib_LTLIBRARIES = src/libstarpumpi-@STARPU_API@.la
src_libstarpumpi_@STARPU_API@_la_SOURCES = \
	src/starpu/backend.c src/starpu/backend.h \
	src/starpu/bag.c src/starpu/bag.h \
	src/starpu/barrier.c src/starpu/barrier.h \
	src/starpu/census.c src/starpu/census.h \
	src/starpu/channel.c src/starpu/channel.h \
	src/starpu/courier.c src/starpu/courier.h \
	src/starpu/datatype.c src/starpu/datatype.h \
	src/starpu/fetch.c src/starpu/handle_exchange.c \
	src/starpu/foreign.c src/starpu/foreign.h \
	src/starpu/greeting.c src/starpu/greeting.h \
	src/starpu/idle.c src/starpu/idle.h \
	src/starpu/layout.c src/starpu/layout.h \
	src/starpu/libraries.c src/starpu/libraries.h \
	src/starpu/payload.c src/starpu/payload.h \
	src/starpu/request.c src/starpu/request.h \
	src/starpu/seam.h \
	src/starpu/shape.c src/starpu/shape.h \
	src/starpu/tags.c src/starpu/tags.h \
	src/starpu/trace.c src/starpu/trace.h \
	src/starpu/transfer.c \
	src/starpu/turn.c src/starpu/turn.h
if STARPU_1_3
src_libstarpumpi_@STARPU_API@_la_SOURCES += src/starpu/version_1_3.c
else
src_libstarpumpi_@STARPU_API@_la_SOURCES += src/starpu/version_1_4.c
endif
src_libstarpumpi_@STARPU_API@_la_CPPFLAGS = $(AM_CPPFLAGS) $(starpu_cppflags)
src_libstarpumpi_@STARPU_API@_la_CFLAGS = $(AM_CFLAGS) -std=gnu11
src_libstarpumpi_@STARPU_API@_la_LIBADD = src/libfrontend.la src/libcore.la $(STARPU_LIBS) \
	$(FXT_LIBS)
src_libstarpumpi_@STARPU_API@_la_LDFLAGS = -version-info $(STARPU_MPI_VERSION_INFO) \
	-export-symbols-regex '^(f?starpu_|ramify_starpu_|ramify_status_|MPI_Finalize)' \
	-Wl,--wrap=_starpu_mpi_coop_send -Wl,--no-undefined
