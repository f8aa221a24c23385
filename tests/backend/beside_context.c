/* ranks: 3. MPI_Finalize() closes the backend and a context of libramify, which share no code,
 * though the ranks opened them in opposite orders. */
#include <ramify.h>

#include "backend/case.h"

int main(void)
{
    ramify_context *context;
    MPI_Comm twin;

    start_mpi(3, MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &twin));
    if (rank % 2 == 0)
        start_starpu();
    OK(ramify_init(twin, &context));
    if (rank % 2 == 1)
        start_starpu();
    OK(MPI_Comm_free(&twin));
    OK(MPI_Finalize());
    RETURNS(RAMIFY_ERR_INVALID, ramify_send(context, NULL, 0, 0, TAG, 0, NULL, NULL, NULL));
    OK(ramify_finalize(context));
    if (SINCE_1_4) /* the older one calls MPI itself here */
        stop_starpu();
    return EXIT_SUCCESS;
}
