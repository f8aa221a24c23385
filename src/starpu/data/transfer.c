/* From a ready request, or a bag of them, to a message in the engine and back. */
#include <inttypes.h>
#include <limits.h>

#include "engine/tally.h"
#include "starpu/backend.h"
#include "starpu/comm/channel.h"
#include "starpu/data/remark.h"
#include "starpu/exchange/handle_transfer.h"
#include "starpu/interest.h"
#include "starpu/request.h"
#include "starpu/request_counters.h"
#include "starpu/trace.h"
#include "util/log.h"
#include "util/memory.h"

typedef struct _starpu_mpi_req_backend transfer_t;

static const char *direction_of(const struct _starpu_mpi_req *request)
{
    return request->request_type == SEND_REQ ? "send to" : "receive from";
}

static void set_subject(const struct _starpu_mpi_req *request)
{
    log_set_subject(request->node_tag.node.rank, (uint64_t)request->node_tag.data_tag);
}

/* On the stock backend, these two wait for ever. */
static const char *remark_on_rank(int rank)
{
    if (rank == MPI_PROC_NULL)
        return " (in StarPU-MPI, only a send that is not synchronous may name MPI_PROC_NULL)";
    return rank == MPI_ANY_SOURCE ? " (StarPU-MPI has no MPI_ANY_SOURCE)" : "";
}

static struct channel *enter_channel(transfer_t *transfer)
{
    set_subject(transfer->request);

    struct channel *channel = channel_of(transfer->request->node_tag.node.comm);

    for (unsigned i = 0; i < transfer->member_count; i++) {
        const struct _starpu_mpi_req *request = transfer->members[i];
        int rank = request->node_tag.node.rank;

        if (rank == MPI_PROC_NULL && request->request_type == SEND_REQ && !request->sync)
            continue;
        if (rank < 0 || rank >= channel->size)
            log_fatal("cannot %s rank %d with tag %" PRId64 ": out of range, the communicator's "
                      "ranks are 0 to %d%s",
                      direction_of(request), rank, request->node_tag.data_tag, channel->size - 1,
                      remark_on_rank(rank));
    }
    transfer->foreign = channel_own_engine(channel) != NULL;
    if (transfer->foreign)
        request_counter_add(REQUESTS_FOREIGN_STARTED, 1);
    return channel;
}

/* Like stock, count each logical transfer at its origin. StarPU takes the size as an int. */
static void count_for_starpu(const struct _starpu_mpi_req *request, int initial_rank, size_t length)
{
    if (initial_rank == MPI_UNDEFINED)
        return;
    do {
        int part = length < INT_MAX ? (int)length : INT_MAX;

        seam_count_bytes(backend_initial_comm, seam_node(request), initial_rank, part);
        length -= (size_t)part;
    } while (length > 0);
}

/* A program that turns StarPU's bags off wants no sends grouped. */
static const void *identity_of(const struct _starpu_mpi_req *request)
{
    if (_starpu_mpi_use_coop_sends)
        return starpu_data_get_interface_on_node(request->data_handle, seam_node(request));
    if (backend.endpoint->tally != NULL)
        backend.endpoint->tally->grouping_was_off = true;
    return NULL;
}

static void start_send(void *owner)
{
    transfer_t *transfer = owner;
    struct channel *channel = enter_channel(transfer);
    unsigned members = transfer->member_count;
    unsigned count = members + (transfer->exchanged != NULL ? transfer->exchanged->extra_count : 0);
    struct engine_recipient *recipients = allocate(count * sizeof(*recipients));
    uint32_t recipient_count = 0;

    trace_starting(transfer);
    payload_offer(&transfer->payload, transfer->request);
    for (unsigned i = 0; i < count; i++) {
        const struct _starpu_mpi_req *request = transfer->members[i < members ? i : 0];
        int rank = i < members ? request->node_tag.node.rank
                               : transfer->exchanged->extra_ranks[i - members];

        if (rank == MPI_PROC_NULL)
            continue;
        recipients[recipient_count++] = (struct engine_recipient){
            .rank = rank, .priority = request->prio, .tag = (uint64_t)request->node_tag.data_tag
        };
        count_for_starpu(request, channel_initial_rank(channel, rank), transfer->payload.length);
        trace_sent(transfer, request, rank);
    }

    struct engine_message message = { .data = transfer->payload.data,
                                      .datatype = transfer->payload.datatype,
                                      .length = transfer->payload.length,
                                      .recipients = recipients,
                                      .recipient_count = recipient_count,
                                      .wish = { backend.endpoint->options.tree,
                                                backend.endpoint->options.chunk_size },
                                      .identity = identity_of(transfer->request),
                                      .synchronous = transfer->request->sync,
                                      .interest = interest_in_transfer(transfer),
                                      .done = job_completion(&transfer->job) };

    if (transfer->exchanged != NULL) {
        message.channel = HANDLE_TRANSFER_CHANNEL;
        engine_send(backend.endpoint->engine, &message);
    } else {
        channel_send(channel, &message, recipients);
    }
    free(recipients);
}

static void *place(struct engine_receive *receive, uint64_t length)
{
    transfer_t *transfer = CONTAINER_OF(receive, transfer_t, receive);

    if (seam_lacks_memory(transfer->request)) {
        seam_allocate(transfer->request);
        payload_prepare(&transfer->payload, transfer->request);
    }

    void *data = payload_place(&transfer->payload, length);

    receive->datatype = transfer->payload.datatype;
    return data;
}

static void start_receive(void *owner)
{
    transfer_t *transfer = owner;
    struct _starpu_mpi_req *request = transfer->request;
    struct channel *channel = enter_channel(transfer);

    trace_starting(transfer);
    if (!seam_lacks_memory(request))
        payload_prepare(&transfer->payload, request);
    transfer->receive = (struct engine_receive){ .origin = request->node_tag.node.rank,
                                                 .tag = (uint64_t)request->node_tag.data_tag,
                                                 .place = place,
                                                 .interest = interest_in_transfer(transfer),
                                                 .datatype = transfer->payload.datatype,
                                                 .done = job_completion(&transfer->job) };
    if (transfer->exchanged != NULL) {
        transfer->receive.channel = HANDLE_TRANSFER_CHANNEL;
        endpoint_receive(backend.endpoint, &transfer->receive);
    } else {
        channel_receive(channel, &transfer->receive);
    }
    trace_posted(transfer);
}

static void finish(void *owner)
{
    transfer_t *transfer = owner;
    struct _starpu_mpi_req *first = transfer->request;
    size_t length = transfer->payload.length;
    bool foreign = transfer->foreign;

    set_subject(first);
    trace_finishing(transfer);
    payload_release(&transfer->payload);
    for (unsigned i = 1; i < transfer->member_count; i++)
        request_terminate(transfer->members[i], length);
    if (transfer->member_count > 1)
        free(transfer->members);
    request_terminate(first, length); /* last, because the transfer is part of it */
    trace_finished();
    if (foreign)
        request_counter_add(REQUESTS_FOREIGN_FINISHED,
                            1); /* after the callbacks, which may post more */
}

static void abandon(void *owner)
{
    const struct _starpu_mpi_req *request = ((transfer_t *)owner)->request;

    log_fatal("StarPU-MPI is shutting down, but the %s rank %d with tag %" PRId64
              " has found no match",
              direction_of(request), request->node_tag.node.rank, request->node_tag.data_tag);
}

static void report_transfer(const void *owner, double age, struct report *report)
{
    const transfer_t *transfer = owner;
    char remark[REMARK_SIZE];

    for (unsigned i = 0; i < transfer->member_count; i++) {
        const struct _starpu_mpi_req *request = transfer->members[i];

        report_add(report, &(struct report_line){ .kind = request->request_type == SEND_REQ
                                                              ? REPORT_SEND
                                                              : REPORT_RECEIVE,
                                                  .peer = request->node_tag.node.rank,
                                                  .tag = (uint64_t)request->node_tag.data_tag,
                                                  .size = transfer->payload.length,
                                                  .age = age,
                                                  .remark = remark_on(request, remark) });
    }
}

static unsigned flags_of(struct _starpu_mpi_req *const members[], unsigned count)
{
    unsigned flags = members[0]->detached ? 0 : JOB_IS_AWAITED;

    for (unsigned i = 0; i < count; i++)
        if (members[i]->callback != NULL)
            flags |= JOB_CALLS_BACK;
    return flags;
}

static void submit(struct _starpu_mpi_req **members, unsigned count)
{
    static const struct job_type send = { start_send, finish, abandon, report_transfer };
    static const struct job_type receive = { start_receive, finish, abandon, report_transfer };
    transfer_t *transfer = members[0]->backend;

    if (!backend_is_open())
        log_fatal("a transfer became ready after StarPU-MPI, or MPI, had shut down");
    transfer->members = members;
    transfer->member_count = count;
    progress_submit(backend.progress, &transfer->job,
                    members[0]->request_type == SEND_REQ ? &send : &receive, transfer,
                    flags_of(members, count));
    request_counter_add(REQUESTS_READY, count);
}

void _starpu_mpi_submit_ready_request(void *argument)
{
    struct _starpu_mpi_req *request = argument;

    seam_request_ready(request);
    submit(&request->backend->request, 1);
}

/* The control call announces a bag whose data is not ready; it may come late, and is of no use. */
void _starpu_mpi_submit_coop_sends(struct _starpu_mpi_coop_sends *bag, int control, int data)
{
    (void)control;
    if (!data)
        return;

    size_t size = bag->n * sizeof(struct _starpu_mpi_req *);

    seam_bag_ready(bag);
    submit(memcpy(allocate(size), bag->reqs_array, size), bag->n);
}
