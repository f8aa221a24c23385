# libramify. The backend and the command each take their own copy of the layers that they need, so
# that no library has to export more than its public names.

noinst_LTLIBRARIES += src/libutil.la src/libcore.la

src_libutil_la_SOURCES = \
	src/util/completion.h src/util/hash.h \
	src/util/heap.c src/util/heap.h \
	src/util/latch.c src/util/latch.h \
	src/util/log.c src/util/log.h \
	src/util/memory.c src/util/memory.h \
	src/util/options.c src/util/options.h \
	src/util/quantity.c src/util/quantity.h \
	src/util/status.c

src_libcore_la_SOURCES = \
	src/schedule/plan.c src/schedule/plan.h \
	src/schedule/tree.c src/schedule/tree.h \
	src/link/link.h \
	src/link/mpi_check.c src/link/mpi_check.h \
	src/link/mpi_link.c src/link/mpi_link.h \
	src/link/mpi_requests.c src/link/mpi_requests.h \
	src/engine/arrival.c src/engine/arrival.h \
	src/engine/engine.c src/engine/engine.h \
	src/engine/match.c src/engine/match.h \
	src/engine/order.c src/engine/order.h \
	src/engine/origin.c \
	src/engine/outbox.c src/engine/outbox.h \
	src/engine/scheduler.c src/engine/scheduler.h \
	src/engine/spread.c src/engine/spread.h \
	src/engine/state.h \
	src/engine/store.c src/engine/store.h \
	src/engine/transit.c src/engine/transit.h \
	src/engine/wire.c src/engine/wire.h \
	src/progress/backoff.c src/progress/backoff.h \
	src/progress/endpoint.c src/progress/endpoint.h \
	src/progress/placement.c src/progress/placement.h \
	src/progress/progress.c src/progress/progress.h
src_libcore_la_LIBADD = src/libutil.la $(HWLOC_LIBS)

lib_LTLIBRARIES = src/libramify.la
src_libramify_la_SOURCES = \
	src/api/context.c src/api/context.h \
	src/api/receive.c \
	src/api/request.c src/api/request.h \
	src/api/send.c
src_libramify_la_LIBADD = src/libcore.la
src_libramify_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^ramify_'
# Libtool refuses to install a library that was linked for another prefix.
EXTRA_src_libramify_la_DEPENDENCIES = Makefile

src_libramify_la_SOURCES += src/clock/barrier.c src/clock/clock.c src/clock/measure.c \
	src/clock/state.h src/clock/wait.c src/clock/wait.h
src_libcore_la_SOURCES += src/clock/fit.c src/clock/fit.h
