# libstarpumpi: StarPU's unmodified front end, and our backend in place of mpi/src/mpi/.

AM_DISTCHECK_CONFIGURE_FLAGS = --with-starpu-source='$(STARPU_SOURCE)' \
	--with-starpu-build='$(STARPU_BUILD)' MPICC='$(MPICC)' PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)'

starpu_cppflags = $(STARPU_CFLAGS) $(FXT_CFLAGS) $(STARPU_FEATURES) -DBUILDING_STARPU \
	-isystem $(STARPU_BUILD)/src -isystem $(STARPU_SOURCE)/src -isystem $(STARPU_SOURCE)/mpi/src

# Each is a line that includes the file of that name in StarPU's tree, which may be read-only.
front_end = \
	front-end/starpu_mpi.c front-end/starpu_mpi_cache_stats.c \
	front-end/starpu_mpi_collective.c front-end/starpu_mpi_coop_sends.c \
	front-end/starpu_mpi_fortran.c front-end/starpu_mpi_helper.c \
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
if !STARPU_GPU_DIRECT
front_end += front-end/starpu_mpi_datatype.c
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
	src/starpu/request_counters.c src/starpu/request_counters.h \
	src/starpu/binding.h \
	src/starpu/gpu/gpu.h \
	src/starpu/idle.c src/starpu/idle.h \
	src/starpu/interest.c src/starpu/interest.h \
	src/starpu/lifecycle.c src/starpu/lifecycle.h \
	src/starpu/request.c src/starpu/request.h \
	src/starpu/run.c src/starpu/run.h \
	src/starpu/simulated.h src/starpu/start_mpi.h \
	src/starpu/trace.c src/starpu/trace.h \
	src/starpu/seam/bag.c src/starpu/seam/bag.h \
	src/starpu/seam/cache.c \
	src/starpu/seam/libraries.c src/starpu/seam/libraries.h \
	src/starpu/seam/seam.h \
	src/starpu/seam/tags.c src/starpu/seam/tags.h \
	src/starpu/seam/unregister.c src/starpu/seam/unregister.h \
	src/starpu/comm/barrier.c src/starpu/comm/barrier.h \
	src/starpu/comm/census.c src/starpu/comm/census.h \
	src/starpu/comm/channel.c src/starpu/comm/channel.h \
	src/starpu/comm/foreign.c src/starpu/comm/foreign.h \
	src/starpu/comm/handshake.c src/starpu/comm/handshake.h \
	src/starpu/data/payload.c src/starpu/data/payload.h \
	src/starpu/data/remark.c src/starpu/data/remark.h \
	src/starpu/data/transfer.c \
	src/starpu/exchange/handle_transfer.c src/starpu/exchange/handle_transfer.h \
	src/starpu/exchange/fetch.c \
	src/starpu/exchange/handle_exchange.c \
	src/starpu/exchange/shape.c src/starpu/exchange/shape.h \
	src/starpu/exchange/collective.c src/starpu/exchange/collective.h
if STARPU_SIMGRID
src_libstarpumpi_@STARPU_API@_la_SOURCES += src/starpu/simulated.c
src_libfrontend_la_CPPFLAGS += -Dstarpu_mpi_initialize=unused_initialize \
	-Dstarpu_mpi_initialize_extended=unused_initialize_extended
else
src_libstarpumpi_@STARPU_API@_la_SOURCES += src/starpu/binding.c src/starpu/start_mpi.c
endif
if STARPU_1_3
src_libstarpumpi_@STARPU_API@_la_SOURCES += \
	src/starpu/seam/table_1_3.c src/starpu/seam/version_1_3.c
else
src_libstarpumpi_@STARPU_API@_la_SOURCES += \
	src/starpu/seam/table_1_4.c src/starpu/seam/version_1_4.c
endif
if STARPU_GPU_DIRECT
src_libstarpumpi_@STARPU_API@_la_SOURCES += src/starpu/gpu/acquisition.c src/starpu/gpu/cuda.c
gpu_ldflags = -Wl,--wrap=starpu_data_acquire_on_node_cb_sequential_consistency_sync_jobids
else
src_libstarpumpi_@STARPU_API@_la_SOURCES += src/starpu/gpu/none.c
endif
src_libstarpumpi_@STARPU_API@_la_CPPFLAGS = $(AM_CPPFLAGS) $(starpu_cppflags)
src_libstarpumpi_@STARPU_API@_la_CFLAGS = $(AM_CFLAGS) -std=gnu11
src_libstarpumpi_@STARPU_API@_la_LIBADD = src/libfrontend.la src/libcore.la $(STARPU_LIBS) \
	$(FXT_LIBS) $(CUDART_LIBS) $(HIP_LIBS)
src_libstarpumpi_@STARPU_API@_la_DEPENDENCIES = src/libfrontend.la src/libcore.la
# Private names that StarPU's own tests call, where it has them.
for_starpu_tests = _starpu_mpi_get_early_data_nb|_starpu_test_datatype
src_libstarpumpi_@STARPU_API@_la_LDFLAGS = -version-info $(STARPU_MPI_VERSION_INFO) $(stays_loaded) \
	-export-symbols-regex '^(f?starpu_|ramify_starpu_|ramify_status_|$(for_starpu_tests))' \
	-Wl,--wrap=_starpu_mpi_coop_send $(gpu_ldflags) -Wl,--no-undefined
