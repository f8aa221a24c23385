# The program behind `ramify bench`. It lies beside the backend, installed or in the build tree.

# What needs no MPI job, for the unit tests too.
noinst_LTLIBRARIES += src/libbench.la
src_libbench_la_SOURCES = \
	src/tools/bench/payload.c src/tools/bench/payload.h \
	src/tools/bench/peers.c src/tools/bench/peers.h \
	src/tools/bench/sizes.c src/tools/bench/sizes.h \
	src/tools/bench/statistics.c src/tools/bench/statistics.h

# All but the modes, for other programs that bring their own.
bench_frame_sources = \
	src/tools/bench/backend.c src/tools/bench/backend.h \
	src/tools/bench/crowding.c src/tools/bench/crowding.h \
	src/tools/bench/help.c src/tools/bench/help.h \
	src/tools/bench/job.c src/tools/bench/job.h \
	src/tools/bench/layer.h src/tools/bench/layer_engine.c src/tools/bench/layer_starpu.c \
	src/tools/bench/link_variables.c src/tools/bench/link_variables.h \
	src/tools/bench/main.c \
	src/tools/bench/mode.h \
	src/tools/bench/plot.c src/tools/bench/plot.h \
	src/tools/bench/ramify_check.h \
	src/tools/bench/report.c src/tools/bench/report.h \
	src/tools/bench/settings.c src/tools/bench/settings.h \
	src/tools/bench/sparse.c src/tools/bench/sparse.h \
	src/tools/bench/sparse_alltoall.c src/tools/bench/sparse_ramify.c \
	src/tools/bench/starpu_check.h \
	src/tools/bench/sweep.c src/tools/bench/sweep.h \
	src/tools/bench/trial.c src/tools/bench/trial.h \
	src/tools/locate.c src/tools/run.c

benchexecdir = $(pkglibdir)
benchexec_PROGRAMS = src/ramify-bench
src_ramify_bench_SOURCES = $(bench_frame_sources) \
	src/tools/bench/cpu_time.h \
	src/tools/bench/mode.c \
	src/tools/bench/mode_burst.c \
	src/tools/bench/mode_clocks.c \
	src/tools/bench/mode_exchange.c \
	src/tools/bench/mode_fetch.c \
	src/tools/bench/mode_graph.c \
	src/tools/bench/mode_idle.c \
	src/tools/bench/mode_multicast.c \
	src/tools/bench/mode_overlap.c \
	src/tools/bench/mode_pingpong.c \
	src/tools/bench/mode_priority.c \
	src/tools/bench/tiles.c src/tools/bench/tiles.h \
	src/tools/bench/traffic.c src/tools/bench/traffic.h
src_ramify_bench_CPPFLAGS = $(AM_CPPFLAGS) -DLIBRARIES_FROM_COMMAND='"."'
# Its own copy of libramify: a search path to the build tree's would find the backend there too,
# in place of the stock library.
src_ramify_bench_SOURCES += $(src_libramify_la_SOURCES)
src_ramify_bench_LDADD = src/libbench.la $(src_libramify_la_LIBADD) $(stock_libs)

noinst_SCRIPTS = src/.libs/ramify-bench
src/.libs/ramify-bench: src/ramify-bench$(EXEEXT)
	$(AM_V_at)$(MKDIR_P) $(@D) && cp -f $< $@
