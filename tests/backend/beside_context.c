/* ranks: 3. MPI_Finalize() closes the backend and a context of libramify, which share no code,
 * though the ranks opened them in opposite orders. */
#include <ramify.h>

#include "api/opposite_orders.h"
#include "backend/case.h"

static ramify_context *context;

static void *open_backend(void *comm)
{
    start_starpu_on(*(MPI_Comm *)comm);
    return NULL;
}

static void *open_context(void *comm)
{
    OK(ramify_init(*(MPI_Comm *)comm, &context));
    return NULL;
}

int main(void)
{
    start_mpi(3, MPI_THREAD_MULTIPLE);
    open_in_opposite_orders(open_context, open_backend);
#ifdef MPICH_VERSION
    OK(ramify_finalize(context)); /* it lets only one progress thread remain */
    OK(MPI_Finalize());
#else
    OK(MPI_Finalize());
    RETURNS(RAMIFY_ERR_INVALID, ramify_send(context, NULL, 0, 0, TAG, 0, NULL, NULL, NULL));
    OK(ramify_finalize(context));
#endif
    if (SINCE_1_4) /* the older one calls MPI itself here */
        stop_starpu();
    return EXIT_SUCCESS;
}
