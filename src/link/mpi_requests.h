/* Outstanding MPI requests, each with what to call when it completes. */
#ifndef RAMIFY_LINK_MPI_REQUESTS_H
#define RAMIFY_LINK_MPI_REQUESTS_H

#include <stdbool.h>
#include <stddef.h>

#include <mpi.h>

#include "util/completion.h"
#include "util/log.h"

struct mpi_purpose {
    struct completion done, recalled;
    struct log_subject subject;
};

/* Empty when zeroed. */
struct mpi_requests {
    MPI_Request *requests;
    struct mpi_purpose *purposes;
    int *indices;
    MPI_Status *statuses;
    size_t count, capacity;
    MPI_Status *status; /* of the request whose completion is running */
};

/* Returns where the caller's MPI call must put its request, before any other use of the set. */
MPI_Request *mpi_requests_add(struct mpi_requests *set, struct completion done);

/* Run the completions that are due, which may add requests, and return whether there were any. */
bool mpi_requests_poll(struct mpi_requests *set);

/* As the link's recall(). A completion may call it. */
void mpi_requests_recall(struct mpi_requests *set, const void *argument,
                         struct completion recalled);

/* Withdraw all requests, which must be receives, without running their completions. */
void mpi_requests_cancel(struct mpi_requests *set);

void mpi_requests_destroy(struct mpi_requests *set);

#endif
