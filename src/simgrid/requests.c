#include "simgrid/requests.h"

#include <stdlib.h>

#include <utlist.h>

#include "link/link.h"
#include "link/mpi_check.h"
#include "simgrid/actor.h"
#include "util/memory.h"

enum {
    TAGS = 1 + LINK_MOST_TAGS, /* of the private communicator, whose ranks are the world's */
    HANDLE_MARK = 1,           /* SMPI's own handles are aligned pointers */
};

/* An actor and the request that it waits for. The caller's handle then points here, since SMPI
 * frees its own as soon as the wait ends. */
struct waiter {
    sg_actor_t actor; /* NULL once it has been killed */
    starpu_sem_t has_request, has_finished;
    MPI_Request request;
    MPI_Status status;
    int code;
    bool is_complete;

    /* Of a receive from one peer: the counts for its tag, and its place among the receives. */
    const uint32_t *sends;
    uint32_t *receives, number;
    struct waiter *next;
};

static struct waiter *idle;

/* By peer and tag. All ranks share one address space, so each can read the others' sends. */
static uint32_t (*receives)[TAGS], (**sends_of)[TAGS];
static int self;
static MPI_Comm private;

void requests_start(void)
{
    int size;

    CHECK_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &self));
    CHECK_MPI(MPI_Comm_size(MPI_COMM_WORLD, &size));
    receives = allocate_zeroed((size_t)size, sizeof(*receives));
    sends_of = allocate_zeroed((size_t)size, sizeof(void *));
    sends_of[self] = allocate_zeroed((size_t)size, sizeof(*receives));
    CHECK_MPI(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, sends_of, sizeof(void *), MPI_BYTE,
                            MPI_COMM_WORLD));
}

static void destroy(struct waiter *waiter)
{
    if (waiter->actor != NULL)
        sg_actor_kill(waiter->actor);
    starpu_sem_destroy(&waiter->has_request);
    starpu_sem_destroy(&waiter->has_finished);
    free(waiter);
}

void requests_stop(void)
{
    struct waiter *waiter, *next;

    LL_FOREACH_SAFE (idle, waiter, next)
        destroy(waiter);
    if (sends_of != NULL)
        free(sends_of[self]);
    free(sends_of);
    free(receives);
}

static void finish(struct waiter *waiter)
{
    waiter->is_complete = true;
    actor_wake_rank();
    starpu_sem_post(&waiter->has_finished);
}

static void wait_for_requests(int argc, char *argv[])
{
    struct waiter *waiter = sg_actor_self_get_data();

    (void)argc, (void)argv;
    while (starpu_sem_wait(&waiter->has_request) == 0) {
        waiter->code = (MPI_Wait)(&waiter->request, &waiter->status);
        finish(waiter);
    }
}

/* It is no thread of StarPU's, which would print a backtrace when it is killed. */
static struct waiter *take_waiter(void)
{
    struct waiter *waiter = idle;

    if (waiter != NULL) {
        idle = waiter->next;
        return waiter;
    }
    waiter = allocate_zeroed(1, sizeof(*waiter));
    starpu_sem_init(&waiter->has_request, 0, 0);
    starpu_sem_init(&waiter->has_finished, 0, 0);
    waiter->actor = sg_actor_init("waiter", actor_program_host());
    sg_actor_set_data(waiter->actor, waiter);
    sg_actor_start(waiter->actor, wait_for_requests, 0, NULL);
    return waiter;
}

static struct waiter *waiter_of(MPI_Request *request)
{
    if (((uintptr_t)*request & HANDLE_MARK) == 0) {
        struct waiter *waiter = take_waiter();

        waiter->request = *request;
        waiter->is_complete = false;
        waiter->sends = NULL;
        *request = (MPI_Request)((char *)waiter + HANDLE_MARK);
        starpu_sem_post(&waiter->has_request);
    }
    return (struct waiter *)((char *)*request - HANDLE_MARK);
}

int requests_make_private(MPI_Comm comm, MPI_Info info, MPI_Comm *duplicate)
{
    int code = (MPI_Comm_dup_with_info)(comm, info, duplicate);

    private = *duplicate;
    return code;
}

int requests_send(const void *bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    if (comm == private && tag < TAGS)
        sends_of[self][peer][tag]++;
    return (MPI_Isend)(bytes, count, type, peer, tag, comm, request);
}

int requests_receive(void *bytes, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                     MPI_Request *request)
{
    int code = (MPI_Irecv)(bytes, count, type, peer, tag, comm, request);

    if (code == MPI_SUCCESS && comm == private && peer >= 0 && tag < TAGS) {
        struct waiter *waiter = waiter_of(request);

        waiter->sends = &sends_of[peer][self][tag];
        waiter->receives = &receives[peer][tag];
        waiter->number = ++*waiter->receives;
    }
    return code;
}

int requests_wait(MPI_Request *request, MPI_Status *status)
{
    if (*request == MPI_REQUEST_NULL)
        return MPI_SUCCESS;

    struct waiter *waiter = waiter_of(request);

    starpu_sem_wait(&waiter->has_finished);
    waiter->status.MPI_ERROR = waiter->code;
    if (status != MPI_STATUS_IGNORE)
        *status = waiter->status;
    *request = MPI_REQUEST_NULL;
    if (waiter->actor == NULL) {
        destroy(waiter);
        return MPI_SUCCESS;
    }
    LL_PREPEND(idle, waiter);
    return waiter->code;
}

int requests_test(MPI_Request *request, int *is_complete, MPI_Status *status)
{
    *is_complete = *request == MPI_REQUEST_NULL || waiter_of(request)->is_complete;
    return *is_complete ? requests_wait(request, status) : MPI_SUCCESS;
}

int requests_test_some(int count, MPI_Request requests[], int *completed, int indices[],
                       MPI_Status statuses[])
{
    int code = MPI_SUCCESS;

    *completed = 0;
    for (int i = 0; i < count; i++) {
        if (requests[i] == MPI_REQUEST_NULL || !waiter_of(&requests[i])->is_complete)
            continue;
        if (requests_wait(&requests[i], &statuses[*completed]) != MPI_SUCCESS)
            code = MPI_ERR_IN_STATUS;
        indices[(*completed)++] = i;
    }
    return code;
}

/* SMPI would break off a transfer that has begun, and end the simulation. Nor does it end a wait.
 */
int requests_cancel(MPI_Request *request)
{
    struct waiter *waiter = waiter_of(request);

    if (waiter->is_complete ||
        (waiter->sends != NULL && (int32_t)(*waiter->sends - waiter->number) >= 0))
        return MPI_SUCCESS;
    if (waiter->sends != NULL)
        --*waiter->receives;

    int code = (MPI_Cancel)(&waiter->request);

    sg_actor_kill(waiter->actor);
    waiter->actor = NULL;
    waiter->code = MPI_Status_set_cancelled(&waiter->status, true);
    finish(waiter);
    return code;
}

/* SMPI's lets the other ranks go as soon as rank 0 has come. */
int requests_barrier(MPI_Comm comm, MPI_Request *request)
{
    static const int share;
    static int unused;

    return MPI_Iallreduce(&share, &unused, 1, MPI_INT, MPI_LOR, comm, request);
}
