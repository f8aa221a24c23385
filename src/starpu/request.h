/* Our part of StarPU's requests, and the calls that the program makes on them. */
#ifndef RAMIFY_STARPU_REQUEST_H
#define RAMIFY_STARPU_REQUEST_H

#include <stdatomic.h>

#include "engine/engine.h"
#include "progress/progress.h"
#include "starpu/data/payload.h"
#include "util/latch.h"

struct _starpu_mpi_req_backend {
    struct _starpu_mpi_req *request;
    atomic_bool joining; /* its submitter is still inside the front end's code for bags */
    MPI_Status status;
    struct latch completed;

    /* A transfer serves one request or one bag, and lives in the first member's part. */
    struct job job;
    struct _starpu_mpi_req **members;
    unsigned member_count;
    const struct handle_transfer *exchanged; /* NULL for a request of the program's */
    bool foreign;
    struct payload payload;
    struct engine_receive receive;
};

/* On the progress thread: release the handle, run the callback and wake the waiter. The request may
 * be gone afterwards. */
void request_terminate(struct _starpu_mpi_req *request, size_t length);

/* These fill StarPU's table. */
void request_init(struct _starpu_mpi_req *request);
void request_destroy(struct _starpu_mpi_req *request);
void request_never_called(struct _starpu_mpi_req *request);
int request_wait(starpu_mpi_req *public_request, MPI_Status *status);
int request_test(starpu_mpi_req *public_request, int *flag, MPI_Status *status);

#endif
