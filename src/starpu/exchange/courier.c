#include "starpu/exchange/courier.h"

#include "starpu/seam/seam.h"

#include "starpu/backend.h"
#include "starpu/comm/channel.h"
#include "starpu/exchange/turn.h"
#include "util/array.h"

static _Thread_local const struct audience *current_audience;

const struct audience *courier_audience(void)
{
    return current_audience;
}

/* Under a partition plan, StarPU brings the value from the active parts, or from the whole. */
static bool has_value(starpu_data_handle_t handle)
{
    while (!handle->initialized && !handle->active && handle->father_handle != NULL)
        handle = handle->father_handle;
    return handle->initialized || handle->partitioned > 0;
}

bool courier_can_send(starpu_data_handle_t handle)
{
    return handle->nchildren == 0 && (has_value(handle) || handle->init_cl != NULL);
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
static void send_handle(const struct turn *turn, struct shipment *const shipments[], size_t count)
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
            audience->ranks[i - 1] = turn_initial_rank(turn, shipments[i]->rank);
    }
    current_audience = audience;
    starpu_mpi_isend_detached_prio(shipments[0]->handle,
                                   turn_initial_rank(turn, shipments[0]->rank), tag, priority,
                                   backend_initial_comm, free, audience);
    current_audience = NULL;
}

static int by_handle(const void *first, const void *second)
{
    const struct shipment *a = *(struct shipment *const *)first,
                          *b = *(struct shipment *const *)second;

    return a->handle != b->handle ? COMPARE((uintptr_t)a->handle, (uintptr_t)b->handle)
                                  : COMPARE(a, b);
}

void courier_send(const struct turn *turn, struct shipment shipments[], size_t count)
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
        send_handle(turn, sorted + first, end - first);
    }
    free(sorted);
}

struct refusal {
    struct job job;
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
    channel_receive(channel_of(backend_initial_comm), &refusal->receive);
}

void courier_receive(const struct turn *turn, int source, const struct waybill *waybill,
                     starpu_data_handle_t handle)
{
    static const struct job_type type = { .start = start_refusal, .finish = free };
    int origin = turn_initial_rank(turn, source);

    if (handle != NULL) {
        starpu_mpi_irecv_detached(handle, origin, waybill->tag, backend_initial_comm, NULL, NULL);
        return;
    }

    struct refusal *refusal = allocate(sizeof(*refusal));

    *refusal = (struct refusal){
        .receive = { .origin = origin, .tag = (uint64_t)waybill->tag, .place = nowhere }
    };
    progress_submit(backend.progress, &refusal->job, &type, refusal, 0);
}
