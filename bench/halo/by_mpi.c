/* What one would write by hand. */
#include <stdlib.h>

#include "halo.h"

static MPI_Comm comm;
static double *packed;
static MPI_Request forward_requests[2 * MOST_NEIGHBOURS], reverse_requests[2 * MOST_NEIGHBOURS];
static int request_count;

static void start_nbx(const struct halo *halo)
{
    (void)halo;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
}

static void stop_nbx(void)
{
    MPI_Comm_free(&comm);
}

/* All messages land in one buffer, which is the best case. */
static void run_nbx(const struct halo *halo)
{
    static int tag;
    MPI_Request barrier = MPI_REQUEST_NULL;
    int is_done = 0, flag, count;
    MPI_Status status;

    tag = (tag + 1) % 3;
    for (int i = 0; i < halo->neighbours; i++)
        MPI_Issend(halo->owned + (size_t)i * halo->count, (int)halo->count, MPI_DOUBLE,
                   halo->targets[i], tag, comm, &forward_requests[i]);
    while (!is_done) {
        MPI_Iprobe(MPI_ANY_SOURCE, tag, comm, &flag, &status);
        if (flag) {
            MPI_Get_count(&status, MPI_DOUBLE, &count);
            MPI_Recv(halo->ghosts, count, MPI_DOUBLE, status.MPI_SOURCE, tag, comm,
                     MPI_STATUS_IGNORE);
            halo_take(halo, status.MPI_SOURCE, halo->ghosts, (size_t)count * sizeof(double));
        } else if (barrier != MPI_REQUEST_NULL) {
            MPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE);
        } else {
            MPI_Testall(halo->neighbours, forward_requests, &flag, MPI_STATUSES_IGNORE);
            if (flag)
                MPI_Ibarrier(comm, &barrier);
        }
    }
}

/* Ghosts travel in place, and so do elements that are consecutive. */
static void start_persistent(const struct halo *halo)
{
    int count = (int)halo->count, neighbours = halo->neighbours;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    packed = halo_allocate(halo_total(halo), sizeof(double));
    request_count = 2 * neighbours;
    for (int i = 0; i < neighbours; i++) {
        size_t first = (size_t)i * halo->count;

        MPI_Recv_init(halo->ghosts + first, count, MPI_DOUBLE, halo->sources[i], 0, comm,
                      &forward_requests[i]);
        MPI_Send_init((halo->stride == 1 ? halo->owned : packed) + first, count, MPI_DOUBLE,
                      halo->targets[i], 0, comm, &forward_requests[neighbours + i]);
        MPI_Recv_init(packed + first, count, MPI_DOUBLE, halo->targets[i], 1, comm,
                      &reverse_requests[i]);
        MPI_Send_init(halo->ghosts + first, count, MPI_DOUBLE, halo->sources[i], 1, comm,
                      &reverse_requests[neighbours + i]);
    }
}

static void run_forward(const struct halo *halo)
{
    size_t total = halo->stride > 1 ? halo_total(halo) : 0;

    for (size_t i = 0; i < total; i++)
        packed[i] = halo->owned[halo->indices[i]];
    MPI_Startall(request_count, forward_requests);
    MPI_Waitall(request_count, forward_requests, MPI_STATUSES_IGNORE);
}

static void run_reverse(const struct halo *halo)
{
    size_t total = halo_total(halo);

    MPI_Startall(request_count, reverse_requests);
    MPI_Waitall(request_count, reverse_requests, MPI_STATUSES_IGNORE);
    for (size_t i = 0; i < total; i++)
        halo->owned[halo->indices[i]] += packed[i];
}

static void stop_persistent(void)
{
    for (int i = 0; i < request_count; i++) {
        MPI_Request_free(&forward_requests[i]);
        MPI_Request_free(&reverse_requests[i]);
    }
    free(packed);
    MPI_Comm_free(&comm);
}

const struct method nbx_method = { "nbx", start_nbx, run_nbx, NULL, stop_nbx };
const struct method startall_method = { "startall", start_persistent, run_forward, run_reverse,
                                        stop_persistent };
