#include "starpu/courier.h"

#include "starpu/seam.h"

#include "starpu/backend.h"
#include "starpu/channel.h"
#include "util/array.h"

static _Thread_local const struct audience *current_audience;

const struct audience *courier_audience(void)
{
    return current_audience;
}

bool courier_can_send(starpu_data_handle_t handle)
{
    return handle->initialized || handle->init_cl != NULL;
}

bool courier_is_remote(starpu_data_handle_t handle)
{
    const struct _starpu_mpi_node *owner = &_starpu_mpi_data_get(handle)->node_tag.node;
    int rank;

    if (owner->rank < 0)
        return false;
    starpu_mpi_comm_rank(owner->comm, &rank);
    return owner->rank != rank;
}

/* One request serves all, so the handle is acquired once. Its callback keeps it out of bags. */
static void send_handle(MPI_Comm comm, struct shipment *const shipments[], size_t count)
{
    static _Atomic starpu_mpi_tag_t next_tag = INT64_MIN;
    struct audience *audience = allocate(sizeof(*audience) + (count - 1) * sizeof(int));
    starpu_mpi_tag_t tag = next_tag++;
    int priority = shipments[0]->priority;

    audience->count = (unsigned)count - 1;
    for (size_t i = 0; i < count; i++) {
        shipments[i]->waybill.tag = tag;
        if (shipments[i]->priority > priority)
            priority = shipments[i]->priority;
        if (i > 0)
            audience->ranks[i - 1] = shipments[i]->rank;
    }
    current_audience = audience;
    starpu_mpi_isend_detached_prio(shipments[0]->handle, shipments[0]->rank, tag, priority, comm,
                                   free, audience);
    current_audience = NULL;
}

static int by_handle(const void *first, const void *second)
{
    const struct shipment *a = *(struct shipment *const *)first,
                          *b = *(struct shipment *const *)second;

    return a->handle != b->handle ? COMPARE((uintptr_t)a->handle, (uintptr_t)b->handle)
                                  : COMPARE(a, b);
}

void courier_send(MPI_Comm comm, struct shipment shipments[], size_t count)
{
    struct shipment **sorted = allocate(count * sizeof(struct shipment *));
    size_t sound = 0;

    for (size_t i = 0; i < count; i++)
        if (shipments[i].waybill.status == RAMIFY_OK)
            sorted[sound++] = &shipments[i];
    qsort(sorted, sound, sizeof(struct shipment *), by_handle);
    for (size_t first = 0, end = 0; first < sound; first = end) {
        while (end < sound && sorted[end]->handle == sorted[first]->handle &&
               end - first < ENGINE_MAX_RECIPIENTS)
            end++;
        send_handle(comm, sorted + first, end - first);
    }
    free(sorted);
}

struct refusal {
    struct job job;
    MPI_Comm comm;
    struct engine_receive receive;
};

static void *nowhere(struct engine_receive *receive, uint64_t length)
{
    (void)receive, (void)length;
    return NULL;
}

static void start_refusal(void *owner)
{
    struct refusal *refusal = owner;

    refusal->receive.done = job_completion(&refusal->job);
    channel_receive(channel_of(refusal->comm), &refusal->receive);
}

void courier_receive(MPI_Comm comm, int source, const struct waybill *waybill,
                     starpu_data_handle_t handle)
{
    static const struct job_type type = { .start = start_refusal, .finish = free };

    if (handle != NULL) {
        starpu_mpi_irecv_detached(handle, source, waybill->tag, comm, NULL, NULL);
        return;
    }

    struct refusal *refusal = allocate(sizeof(*refusal));

    *refusal = (struct refusal){
        .comm = comm,
        .receive = { .origin = source, .tag = (uint64_t)waybill->tag, .place = nowhere }
    };
    progress_submit(backend.progress, &refusal->job, &type, refusal, 0);
}
