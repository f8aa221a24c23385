/* What the front end of StarPU 1.3 calls in its backend. */
#include "starpu/seam/seam.h"

#include "starpu/comm/barrier.h"
#include "starpu/lifecycle.h"
#include "starpu/request.h"
#include "starpu/seam/tags.h"

/* This is also starpu_mpi_wait_for_all(). */
int _starpu_mpi_barrier(MPI_Comm comm)
{
    return barrier_completing(comm);
}

int _starpu_mpi_progress_init(struct _starpu_mpi_argc_argv *arguments)
{
    return lifecycle_start(arguments);
}

void _starpu_mpi_progress_shutdown(void **value)
{
    lifecycle_stop(value);
}

int _starpu_mpi_wait(starpu_mpi_req *request, MPI_Status *status)
{
    return request_wait(request, status);
}

int _starpu_mpi_test(starpu_mpi_req *request, int *flag, MPI_Status *status)
{
    return request_test(request, flag, status);
}

void _starpu_mpi_isend_size_func(struct _starpu_mpi_req *request)
{
    request_never_called(request);
}

void _starpu_mpi_irecv_size_func(struct _starpu_mpi_req *request)
{
    request_never_called(request);
}

/* The engine builds the tree, once the data is ready. */
void _starpu_mpi_coop_sends_build_tree(struct _starpu_mpi_coop_sends *bag)
{
    (void)bag;
}

static void fill_request(struct _starpu_mpi_req *request, MPI_Comm comm, int is_internal)
{
    (void)request, (void)comm, (void)is_internal;
}

struct _starpu_mpi_backend _mpi_backend = {
    ._starpu_mpi_backend_init = lifecycle_configure,
    ._starpu_mpi_backend_shutdown = tags_clear_all,
    ._starpu_mpi_backend_reserve_core = lifecycle_reserve_core,
    ._starpu_mpi_backend_request_init = request_init,
    ._starpu_mpi_backend_request_fill = fill_request,
    ._starpu_mpi_backend_request_destroy = request_destroy,
    ._starpu_mpi_backend_data_clear = tags_clear,
    ._starpu_mpi_backend_data_register = tags_register,
    ._starpu_mpi_backend_comm_register = lifecycle_register_comm,
};
