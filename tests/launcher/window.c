/* On 2 ranks: a program that asks for MPI_THREAD_SERIALIZED uses a window, and then StarPU-MPI. */
#include "launcher/transfer.h"

int main(void)
{
    int slot = -1;
    MPI_Win window;

    start_mpi(2, MPI_THREAD_SERIALIZED);
    OK(MPI_Win_create(&slot, sizeof(slot), sizeof(slot), MPI_INFO_NULL, MPI_COMM_WORLD, &window));
    OK(MPI_Win_fence(0, window));
    OK(MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window));
    OK(MPI_Win_fence(0, window));
    OK(MPI_Win_free(&window));
    EXPECT(slot == 1 - rank, "the window holds %d", slot);
    start_starpu();
    transfer_on(MPI_COMM_WORLD);
    return finish();
}
