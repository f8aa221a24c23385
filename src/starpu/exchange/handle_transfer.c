#include "starpu/exchange/handle_transfer.h"

#include <stdlib.h>

#include "starpu/seam/seam.h"

#include "starpu/backend.h"
#include "starpu/comm/channel.h"
#include "starpu/exchange/collective.h"
#include "util/compare.h"
#include "util/memory.h"
#include "util/platform.h"

static _Thread_local const struct handle_transfer *next_mark;

const struct handle_transfer *handle_transfer_take_mark(void)
{
    const struct handle_transfer *mark = PER_THREAD(next_mark);

    PER_THREAD(next_mark) = NULL;
    return mark;
}

/* Under a partition plan, StarPU brings the value from the active parts, or from the whole. */
static bool has_value(starpu_data_handle_t handle)
{
    while (!handle->initialized && !handle->active && seam_parent(handle) != NULL)
        handle = seam_parent(handle);
    return handle->initialized || handle->partitioned > 0;
}

bool handle_can_be_sent(starpu_data_handle_t handle)
{
    return handle->nchildren == 0 && (has_value(handle) || handle->init_cl != NULL);
}

bool handle_is_remote(starpu_data_handle_t handle)
{
    const struct _starpu_mpi_node *owner = &_starpu_mpi_data_get(handle)->node_tag.node;
    int rank;

    if (owner->rank < 0)
        return false;
    starpu_mpi_comm_rank(owner->comm, &rank);
    return owner->rank != rank;
}

bool handle_is_registered_on(starpu_data_handle_t handle, MPI_Comm comm)
{
    return _starpu_mpi_data_get(handle)->node_tag.node.comm == comm;
}

/* One request serves all, so the handle is acquired once. Its callback keeps it out of bags. */
static void send_handle(const struct collective *collective, struct handle_send *const sends[],
                        size_t count)
{
    static _Atomic starpu_mpi_tag_t next_tag;
    struct handle_transfer *mark = allocate(sizeof(*mark) + (count - 1) * sizeof(int));
    starpu_mpi_tag_t tag = next_tag++;
    int priority = sends[0]->priority;

    mark->extra_count = (unsigned)count - 1;
    for (size_t i = 0; i < count; i++) {
        sends[i]->descriptor.tag = tag;
        if (sends[i]->priority > priority)
            priority = sends[i]->priority;
        if (i > 0)
            mark->extra_ranks[i - 1] = collective_initial_rank(collective, sends[i]->rank);
    }
    PER_THREAD(next_mark) = mark;
    starpu_mpi_isend_detached_prio(sends[0]->handle,
                                   collective_initial_rank(collective, sends[0]->rank), tag,
                                   priority, backend_initial_comm, free, mark);
    PER_THREAD(next_mark) = NULL;
}

static int by_handle(const void *first, const void *second)
{
    const struct handle_send *a = *(struct handle_send *const *)first,
                             *b = *(struct handle_send *const *)second;

    return a->handle != b->handle ? COMPARE((uintptr_t)a->handle, (uintptr_t)b->handle)
                                  : COMPARE(a, b);
}

void handle_transfer_send(const struct collective *collective, struct handle_send sends[],
                          size_t count)
{
    struct handle_send **sorted = allocate(count * sizeof(struct handle_send *));
    size_t sound = 0;

    for (size_t i = 0; i < count; i++)
        if (sends[i].descriptor.status == RAMIFY_OK)
            sorted[sound++] = &sends[i];
    qsort(sorted, sound, sizeof(struct handle_send *), by_handle);
    for (size_t first = 0, end = 0; first < sound; first = end) {
        while (end < sound && sorted[end]->handle == sorted[first]->handle &&
               end - first < ENGINE_MAX_RECIPIENTS)
            end++;
        send_handle(collective, sorted + first, end - first);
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
    endpoint_receive(backend.endpoint, &refusal->receive);
}

void handle_transfer_receive(const struct collective *collective, int source,
                             const struct handle_descriptor *descriptor,
                             starpu_data_handle_t handle)
{
    static const struct job_type type = { .start = start_refusal, .finish = free };
    static const struct handle_transfer mark;
    int origin = collective_initial_rank(collective, source);

    if (handle != NULL) {
        /* No room would come: the tasks that free it are submitted only after this. */
        seam_avoid_throttle(handle);
        PER_THREAD(next_mark) = &mark;
        starpu_mpi_irecv_detached(handle, origin, descriptor->tag, backend_initial_comm, NULL,
                                  NULL);
        PER_THREAD(next_mark) = NULL;
        return;
    }

    struct refusal *refusal = allocate(sizeof(*refusal));

    *refusal = (struct refusal){ .receive = { .origin = origin,
                                              .channel = HANDLE_TRANSFER_CHANNEL,
                                              .tag = (uint64_t)descriptor->tag,
                                              .place = nowhere } };
    progress_submit(backend.progress, &refusal->job, &type, refusal, 0);
}
