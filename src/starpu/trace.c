#include "starpu/trace.h"

#include <time.h>

#include <ramify/clock.h>
#include <starpu_mpi_fxt.h>

#include "link/mpi_check.h"
#include "starpu/comm/channel.h"
#include "starpu/exchange/handle_transfer.h"
#include "util/log.h"

typedef struct _starpu_mpi_req_backend transfer_t;

/* The macro prints only in a StarPU that was configured with --enable-mpi-verbose. */
static void log_transfer(const transfer_t *transfer, int peer, starpu_mpi_tag_t tag)
{
    (void)transfer, (void)peer, (void)tag;
    _STARPU_MPI_COMM_DEBUG((void *)transfer->request, (long)transfer->payload.length, MPI_BYTE,
                           peer, starpu_mpi_get_communication_tag(), (long)tag,
                           transfer->request->node_tag.node.comm,
                           transfer->request->request_type == SEND_REQ ? "-->" : "<--");
}

#ifndef STARPU_USE_FXT

void trace_start(struct progress *progress, MPI_Comm comm)
{
    (void)progress, (void)comm;
}

void trace_stop(struct progress *progress)
{
    (void)progress;
}

bool trace_is_on(void)
{
    return false;
}

void trace_starting(const transfer_t *transfer)
{
    (void)transfer;
}

void trace_sent(const transfer_t *transfer, const struct _starpu_mpi_req *request, int peer)
{
    log_transfer(transfer, peer, request->node_tag.data_tag);
}

void trace_posted(const transfer_t *transfer)
{
    (void)transfer;
}

void trace_finishing(const transfer_t *transfer)
{
    const struct _starpu_mpi_node_tag *key = &transfer->request->node_tag;

    if (transfer->request->request_type == RECV_REQ)
        log_transfer(transfer, key->node.rank, key->data_tag);
}

void trace_finished(void)
{
}

#else

static const double nanoseconds_a_second = 1e9;

static ramify_clock *trace_clock; /* NULL unless StarPU is tracing */
static struct trace_mark mark;
static _Atomic enum progress_activity shown;

/* The trace's states are named after the stock backend's: "Processing" follows the polling. */
static void show_activity(enum progress_activity activity)
{
    if (atomic_exchange(&shown, activity) == activity)
        return;

    int trace_loop = activity == PROGRESS_WORKING; /* the macros read it */

    if (activity == PROGRESS_SLEEPING) {
        _STARPU_MPI_TRACE_SLEEP_BEGIN();
    } else if (activity == PROGRESS_POLLING) {
        _STARPU_MPI_TRACE_POLLING_BEGIN();
    } else {
        _STARPU_MPI_TRACE_POLLING_END();
    }
}

static double read_trace_time(void *unused)
{
    (void)unused;
    return (double)fut_getstamp() / nanoseconds_a_second;
}

/* starpu_fxt_tool aligns the ranks' traces on these instants. */
static void mark_common_instant(void)
{
    double instant;

    ramify_clock_barrier(trace_clock, &instant, NULL);
    mark.time = ramify_clock_global_to_local(trace_clock, instant) * nanoseconds_a_second;
    seam_trace_mark(&mark);
}

/* The front end's own start blocks in collectives of MPI_COMM_WORLD, where not all run StarPU. */
void trace_start(struct progress *progress, MPI_Comm comm)
{
    if (!_starpu_fxt_wait_initialisation())
        return;
    CHECK_MPI(MPI_Comm_rank(comm, &mark.rank));
    CHECK_MPI(MPI_Comm_size(comm, &mark.ranks));
    seam_trace_start(&mark);
    starpu_profiling_set_id(mark.rank);
    mark.job_key = (int)(time(NULL) & INT_MAX);
    CHECK_MPI(MPI_Bcast(&mark.job_key, 1, MPI_INT, 0, comm));
    if (ramify_clock_create(comm, read_trace_time, NULL, &trace_clock) != RAMIFY_OK)
        log_fatal("cannot align the ranks' traces");
    mark_common_instant();
    shown = PROGRESS_SLEEPING;
    progress_observe(progress, show_activity);
}

void trace_stop(struct progress *progress)
{
    int finalized;

    if (trace_clock == NULL)
        return;
    progress_observe(progress, NULL);
    CHECK_MPI(MPI_Finalized(&finalized));
    if (!finalized) {
        ramify_clock_synchronize(trace_clock);
        mark_common_instant();
    }
    ramify_clock_free(trace_clock);
    trace_clock = NULL;
}

bool trace_is_on(void)
{
    return trace_clock != NULL;
}

/* starpu_fxt_tool pairs a send with its destination's first receive whose tag has the same low 32
 * bits, from whatever source. Each rank counts its private tags from the same start, so they would
 * be taken for one another's, and for the program's. */
static starpu_mpi_tag_t traced_tag(const transfer_t *transfer, starpu_mpi_tag_t tag, int origin)
{
    if (transfer->exchanged == NULL)
        return tag;
    return -1 - (int64_t)(((uint64_t)tag * (uint64_t)mark.ranks + (uint64_t)origin) & INT32_MAX);
}

/* What StarPU's macros read of a request. Traces know ranks only in the initial communicator, and
 * one outside it has none to draw an arrow to. */
static bool describe(const transfer_t *transfer, const struct _starpu_mpi_req *request, int peer,
                     struct _starpu_mpi_req *description)
{
    int rank = channel_initial_rank(channel_of(request->node_tag.node.comm), peer);
    int origin = request->request_type == SEND_REQ ? mark.rank : rank;

    *description = (struct _starpu_mpi_req){
        .request_type = request->request_type,
        .data_handle = request->data_handle,
        .prio = request->prio,
        .ptr = transfer->payload.data,
        .node_tag = { .node.rank = rank,
                      .data_tag = traced_tag(transfer, request->node_tag.data_tag, origin) },
        .pre_sync_jobid = request->pre_sync_jobid,
        .post_sync_jobid = request->post_sync_jobid
    };
    return rank != MPI_UNDEFINED;
}

void trace_starting(const transfer_t *transfer)
{
    const struct _starpu_mpi_node_tag *key = &transfer->request->node_tag;

    if (trace_clock == NULL)
        return;
    if (transfer->request->request_type == SEND_REQ) {
        _STARPU_MPI_TRACE_ISEND_SUBMIT_BEGIN(key->node.rank, key->data_tag, 0);
    } else {
        _STARPU_MPI_TRACE_IRECV_SUBMIT_BEGIN(key->node.rank, key->data_tag);
    }
    shown = PROGRESS_ACTIVITIES;
}

void trace_sent(const transfer_t *transfer, const struct _starpu_mpi_req *request, int peer)
{
    bool is_shared = transfer->member_count > 1 ||
                     (transfer->exchanged != NULL && transfer->exchanged->extra_count > 0);
    struct _starpu_mpi_req description;

    log_transfer(transfer, peer, request->node_tag.data_tag);
    if (trace_clock != NULL && describe(transfer, request, peer, &description))
        seam_trace_sent(&description, is_shared);
}

void trace_posted(const transfer_t *transfer)
{
    const struct _starpu_mpi_node_tag *key = &transfer->request->node_tag;

    if (trace_clock != NULL) {
        _STARPU_MPI_TRACE_IRECV_SUBMIT_END(key->node.rank, key->data_tag);
    }
}

void trace_finishing(const transfer_t *transfer)
{
    const struct _starpu_mpi_req *first = transfer->request;
    const struct _starpu_mpi_node_tag *key = &first->node_tag;
    struct _starpu_mpi_req description;

    if (first->request_type == RECV_REQ)
        log_transfer(transfer, key->node.rank, key->data_tag);
    if (trace_clock == NULL)
        return;
    _STARPU_MPI_TRACE_COMPLETE_BEGIN(first->request_type, key->node.rank, key->data_tag);
    shown = PROGRESS_ACTIVITIES;
    if (describe(transfer, first, key->node.rank, &description))
        seam_trace_terminated(&description);
}

void trace_finished(void)
{
    if (trace_clock != NULL)
        show_activity(PROGRESS_WORKING);
}

#endif
