# libramify. The backend and the command each take their own copy of the layers that they need, so
# that no library has to export more than its public names.

noinst_LTLIBRARIES += src/libutil.la src/libclock.la src/libcore.la

src_libutil_la_SOURCES = \
	src/util/compare.h src/util/completion.h src/util/fabric.h src/util/hash.h \
	src/util/link_model.h src/util/monotonic.h src/util/platform.h src/util/vector.h \
	src/util/countdown.c src/util/countdown.h \
	src/util/elf.c src/util/elf.h src/util/elf_visit.c \
	src/util/heap.c src/util/heap.h \
	src/util/hostlist.c src/util/hostlist.h \
	src/util/latch.c src/util/latch.h \
	src/util/layout.c src/util/layout.h \
	src/util/log.c src/util/log.h \
	src/util/memory.c src/util/memory.h \
	src/util/option_types.c src/util/option_types.h \
	src/util/options.c src/util/options.h \
	src/util/quantity.c src/util/quantity.h \
	src/util/report.c src/util/report.h \
	src/util/status.c

src_libcore_la_SOURCES = \
	src/schedule/circulant.c src/schedule/circulant.h \
	src/schedule/estimator.c src/schedule/estimator.h \
	src/schedule/plan.c src/schedule/plan.h \
	src/schedule/route.c src/schedule/route.h \
	src/schedule/sketch.c src/schedule/sketch.h \
	src/schedule/stripe.h \
	src/schedule/switches.c src/schedule/switches.h \
	src/schedule/tree.c src/schedule/tree.h \
	src/group/algebra.c src/group/algebra.h \
	src/group/group.c src/group/group.h \
	src/group/index.c src/group/index.h \
	src/group/parts.c src/group/parts.h \
	src/group/split.c src/group/split.h \
	src/group/topology.c src/group/topology.h \
	src/link/link.h \
	src/link/mpi_check.c src/link/mpi_check.h \
	src/link/mpi_history.c src/link/mpi_history.h \
	src/link/mpi_layout.c src/link/mpi_layout.h \
	src/link/mpi_link.c src/link/mpi_link.h \
	src/link/mpi_requests.c src/link/mpi_requests.h \
	src/link/mpi_redirect.c src/link/mpi_redirect.h \
	src/link/mpich_finalize.c src/link/mpich_finalize.h \
	src/link/open_mpi_finalize.c src/link/open_mpi_finalize.h \
	src/link/thread_level.c src/link/thread_level.h \
	src/link/thread_obstacles.c src/link/thread_obstacles.h \
	src/link/packet_probe.c src/link/packet_probe.h \
	src/link/packet_ring.c src/link/packet_ring.h \
	src/engine/adoption.c src/engine/adoption.h \
	src/engine/answer.c src/engine/answer.h \
	src/engine/assembly.c src/engine/assembly.h \
	src/engine/backlog.c src/engine/backlog.h \
	src/engine/branch.c src/engine/branch.h \
	src/engine/buffer.c src/engine/buffer.h \
	src/engine/coalesce.c src/engine/coalesce.h \
	src/engine/control.c src/engine/control.h \
	src/engine/credit.c src/engine/credit.h \
	src/engine/datatype.h \
	src/engine/deadlock.c src/engine/deadlock.h \
	src/engine/device.h \
	src/engine/engine.c src/engine/engine.h \
	src/engine/feed.c src/engine/feed.h \
	src/engine/fence.c src/engine/fence.h \
	src/engine/flow.c src/engine/flow.h \
	src/engine/flush.c src/engine/flush.h \
	src/engine/graft.c src/engine/graft.h \
	src/engine/health.c src/engine/health.h \
	src/engine/hold.h \
	src/engine/inbound.c src/engine/inbound.h \
	src/engine/match.c src/engine/match.h \
	src/engine/message.h \
	src/engine/order.c src/engine/order.h \
	src/engine/origin.c src/engine/origin.h \
	src/engine/outbound.c src/engine/outbound.h \
	src/engine/overdraft.c src/engine/overdraft.h \
	src/engine/pool.c src/engine/pool.h \
	src/engine/queue.c src/engine/queue.h \
	src/engine/reassembly.c src/engine/reassembly.h \
	src/engine/receive.c src/engine/receive.h \
	src/engine/relay.c src/engine/relay.h \
	src/engine/send.c src/engine/send.h \
	src/engine/source.c src/engine/source.h \
	src/engine/subtree.c src/engine/subtree.h \
	src/engine/tally.h \
	src/engine/wait.c src/engine/wait.h \
	src/engine/window.c src/engine/window.h \
	src/engine/wire.c src/engine/wire.h \
	src/exchange/account.h \
	src/exchange/arena.c src/exchange/arena.h \
	src/exchange/direct.c src/exchange/discovery.c src/exchange/dispatch.c \
	src/exchange/intake.c src/exchange/senders.c src/exchange/stray.c \
	src/exchange/exchange.c src/exchange/exchange.h \
	src/exchange/exchanger.c src/exchange/exchanger.h \
	src/exchange/protocol.c src/exchange/protocol.h \
	src/exchange/epoch.c src/exchange/epoch.h src/exchange/epoch_report.c \
	src/exchange/gateways.c src/exchange/gateways.h \
	src/exchange/ghosts.c src/exchange/ghosts.h \
	src/exchange/mailbox.c src/exchange/mailbox.h \
	src/exchange/overlay.c src/exchange/overlay.h \
	src/exchange/pattern.h src/exchange/pattern_run.c \
	src/exchange/pattern_banks.c src/exchange/pattern_banks.h \
	src/exchange/pattern_roll.c src/exchange/pattern_roll.h \
	src/exchange/pattern_setup.c src/exchange/pattern_setup.h \
	src/exchange/pattern_sharing.c src/exchange/pattern_sharing.h \
	src/exchange/pattern_values.c src/exchange/pattern_values.h \
	src/exchange/replies.c src/exchange/replies.h \
	src/exchange/shared_memory.c src/exchange/shared_memory.h \
	src/exchange/waiting.c src/exchange/waiting.h \
	src/progress/backoff.c src/progress/backoff.h \
	src/progress/deputy.c src/progress/errand.h \
	src/progress/hang.c src/progress/help.c \
	src/progress/operation.c src/progress/operation.h \
	src/progress/progress.c src/progress/progress.h \
	src/progress/step.c src/progress/threadless.c \
	src/progress/state.h \
	src/progress/thread.h \
	src/endpoint/agreement.c src/endpoint/agreement.h \
	src/endpoint/calibration.c src/endpoint/calibration.h \
	src/endpoint/connection.c src/endpoint/connection.h \
	src/endpoint/device_access.c src/endpoint/device_access.h \
	src/endpoint/endpoint.c src/endpoint/endpoint.h \
	src/endpoint/finalization.c src/endpoint/finalization.h \
	src/endpoint/late_start.c src/endpoint/late_start.h \
	src/endpoint/link_log.c src/endpoint/link_log.h \
	src/endpoint/meeting.c src/endpoint/meeting.h \
	src/endpoint/other_pollers.c src/endpoint/other_pollers.h \
	src/endpoint/patience.c src/endpoint/patience.h \
	src/endpoint/placement.c src/endpoint/placement.h \
	src/endpoint/roster.c src/endpoint/roster.h \
	src/endpoint/shutdown.c src/endpoint/shutdown.h \
	src/endpoint/startup.c src/endpoint/startup.h \
	src/endpoint/statistics.c src/endpoint/statistics.h \
	src/endpoint/switches.c src/endpoint/switches.h \
	src/endpoint/summary.c src/endpoint/summary.h
src_libcore_la_LIBADD = src/libclock.la src/libutil.la $(HWLOC_LIBS) -lm

if !STARPU_SIMGRID
src_libcore_la_SOURCES += src/progress/thread.c
lib_LTLIBRARIES = src/libramify.la
endif
src_libramify_la_SOURCES = \
	src/api/context.c src/api/context.h \
	src/api/device.c \
	src/api/exchange.c src/api/exchange.h src/api/exchange_run.c \
	src/api/gather.c src/api/pattern.c src/api/records.c \
	src/api/group.c src/api/group_algebra.c src/api/group_parts.c \
	src/api/group_check.c src/api/group_check.h \
	src/api/receive.c \
	src/api/request.c src/api/request.h \
	src/api/send.c \
	src/api/typed.c src/api/typed.h \
	src/exchange/merge.c src/exchange/merge.h src/exchange/records.c src/exchange/records.h
src_libramify_la_LIBADD = src/libcore.la $(MPI_LIBS)
# MPI calls into a library that has had an endpoint or redirects a function, even after dlclose().
stays_loaded = -Wl,-z,nodelete
src_libramify_la_LDFLAGS = -version-info 0:0:0 $(stays_loaded) \
	-export-symbols-regex '^ramify_'
# Libtool refuses to install a library that was linked for another prefix.
EXTRA_src_libramify_la_DEPENDENCIES = Makefile

src_libclock_la_SOURCES = src/clock/barrier.c src/clock/clock.c src/clock/fit.c src/clock/fit.h \
	src/clock/measure.c src/clock/state.h src/clock/wait.c src/clock/wait.h
if !STARPU_SIMGRID
include src/clock/sync_clocks/local.mk
endif
