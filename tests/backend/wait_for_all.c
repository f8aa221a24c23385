/* ranks: 4. When starpu_mpi_wait_for_all() returns, every pending receive has run its callback. */
#include "backend/case.h"

enum {
    MESSAGES = 6
};

/* Slow, so that a request counted as done before its callback ends is noticed. */
static void slow_callback(void *unused)
{
    nap(5);
    count_callback(unused);
}

static void produce(void *buffers[], void *argument)
{
    int value;

    starpu_codelet_unpack_args(argument, &value);
    nap(10);
    fill((unsigned char *)STARPU_VECTOR_GET_PTR(buffers[0]), LARGE, value);
}

static struct starpu_codelet producer = {
    .cpu_funcs = { produce },
    .nbuffers = 1,
    .modes = { STARPU_W },
};

int main(void)
{
    struct buffer data[MESSAGES];

    start(4);
    for (int i = 0; i < MESSAGES; i++)
        data[i] = buffer_new(LARGE);

    /* One rank has all the work; the others have nothing but unmatched receives. */
    for (int root = 0; root < ranks; root++) {
        int expected = rank == root ? 0 : MESSAGES;

        callbacks = 0;
        for (int i = 0; i < MESSAGES; i++) {
            int value = root * MESSAGES + i;

            if (rank != root) {
                OK(starpu_mpi_irecv_detached(data[i].handle, root, i, MPI_COMM_WORLD, slow_callback,
                                             NULL));
                continue;
            }
            OK(starpu_task_insert(&producer, STARPU_W, data[i].handle, STARPU_VALUE, &value,
                                  sizeof(value), 0));
            for (int to = 0; to < ranks; to++)
                if (to != root)
                    post_send(data[i].handle, to, i);
        }
        OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));

        int seen = callbacks;

        EXPECT(seen == expected, "root %d: %d of %d callbacks have run", root, seen, expected);
        for (int i = 0; i < MESSAGES; i++) /* no acquisition: it would hide an early return */
            verify(data[i].bytes, LARGE, root * MESSAGES + i);
    }
    for (int i = 0; i < MESSAGES; i++)
        buffer_free(data[i]);
    return finish();
}
