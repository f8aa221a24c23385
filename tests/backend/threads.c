/* ranks: 3. Four threads can send and receive at once; one that blocks does not stall the rest. */
#include <pthread.h>

#include "backend/case.h"

enum {
    THREADS = 4,
    ROUNDS = 20
};

static int value_of(int sender, int thread, int round)
{
    return (round * ranks + sender) * THREADS + thread;
}

/* A ring per thread. Each receive is posted before the send, so no buffering is needed. */
static void *circulate(void *argument)
{
    int thread = (int)(intptr_t)argument;
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    struct buffer in = buffer_new(LARGE), out = buffer_new(LARGE);

    for (int round = 0; round < ROUNDS; round++) {
        starpu_mpi_req request;

        buffer_fill(out, value_of(rank, thread, round));
        OK(starpu_mpi_irecv(in.handle, &request, previous, thread, MPI_COMM_WORLD));
        if (thread % 2 == 0)
            OK(starpu_mpi_send(out.handle, next, thread, MPI_COMM_WORLD));
        else
            post_send(out.handle, next, thread);
        OK(starpu_mpi_wait(&request, MPI_STATUS_IGNORE));
        buffer_verify(in, value_of(previous, thread, round));
    }
    buffer_free(in);
    buffer_free(out);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];

    start(3);
    for (intptr_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, circulate, (void *)i));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    return finish();
}
