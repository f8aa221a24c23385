/* ranks: 4. A program may finalise MPI without shutting down; what it owes is relayed first. */
#include "backend/case.h"

int main(void)
{
    start(4);

    struct buffer data = buffer_new(16 * (size_t)LARGE);

    if (rank == 0)
        buffer_fill(data, 1);
    broadcast(data.handle, nobody);
    if (rank == ranks - 1)
        buffer_verify(data, 1);
    buffer_free(data);
    OK(MPI_Finalize());
    nap(20);       /* time for a thread that still polls to crash */
    if (SINCE_1_4) /* the older one calls MPI itself here */
        stop_starpu();
    return EXIT_SUCCESS;
}
