/* ranks: 5. Multicasts with equal source and tag on three communicators never mix. */
#include "backend/case.h"

enum {
    COMMS = 3
};

int main(void)
{
    MPI_Comm comms[COMMS];
    struct buffer data[COMMS];
    int self[COMMS];

    start(5);
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]));
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]));
    OK(MPI_Comm_split(MPI_COMM_WORLD, 0, ranks - rank, &comms[2]));
    for (int c = 0; c < COMMS; c++) {
        introduce(comms[c]);
        OK(MPI_Comm_rank(comms[c], &self[c]));
        data[c] = buffer_new(LARGE); /* 1.3 cannot group one handle on two communicators */
    }

    for (int round = 0; round < 6; round++) {
        for (int c = 0; c < COMMS; c++) {
            if (self[c] == 0) {
                buffer_fill(data[c], COMMS * round + c);
                multicast(data[c].handle, TAG, comms[c]);
            }
        }
        /* Ranks meet the communicators in different orders, one receive at a time. */
        for (int i = 0; i < COMMS; i++) {
            int c = (rank + round + i) % COMMS;

            if (self[c] != 0) {
                OK(starpu_mpi_recv(data[c].handle, 0, TAG, comms[c], MPI_STATUS_IGNORE));
                buffer_verify(data[c], COMMS * round + c);
            }
        }
    }

    for (int c = 0; c < COMMS; c++)
        buffer_free(data[c]);
    stop_starpu();
    for (int c = 0; c < COMMS; c++)
        OK(MPI_Comm_free(&comms[c]));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
