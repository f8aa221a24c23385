/* ranks: 2. Makes the mistake that its arguments describe, which must end the job. */
#include "backend/case.h"

static void mismatch(size_t sent, size_t held, bool late)
{
    struct buffer data = buffer_new(rank == 0 ? sent : held);

    broadcast(data.handle, late ? odd_ranks : nobody);
    buffer_free(data);
}

static void mismatch_sparse(void)
{
    static unsigned char values[2];
    static uint32_t columns[2], starts[2];
    starpu_data_handle_t handle;

    starpu_csr_data_register(&handle, STARPU_MAIN_RAM, rank == 0 ? 1 : 2, 1, (uintptr_t)values,
                             columns, starts, 0, 1);
    broadcast(handle, nobody);
    starpu_data_unregister(handle);
}

static long number_of(const char *word)
{
    if (strcmp(word, "any") == 0)
        return MPI_ANY_SOURCE;
    return strcmp(word, "null") == 0 ? MPI_PROC_NULL : strtol(word, NULL, 10);
}

/* Not on the handle that was sent, which is released, and may be gone, before its callback. */
static void block(void *handle)
{
    receive(handle, rank, TAG);
}

int main(int argc, char **argv)
{
    start(2);
    EXPECT(argc > 1, "name a mistake");

    struct buffer data = buffer_new(1);
    long number = argc > 2 ? number_of(argv[2]) : 0;

    if (strcmp(argv[1], "sizes") == 0 && argc == 5)
        mismatch((size_t)number, strtoul(argv[3], NULL, 10), strcmp(argv[4], "late") == 0);
    else if (strcmp(argv[1], "send") == 0 && rank == 0)
        post_send(data.handle, (int)number, TAG);
    else if (strcmp(argv[1], "issend") == 0 && rank == 0)
        OK(starpu_mpi_issend_detached(data.handle, (int)number, TAG, MPI_COMM_WORLD, NULL, NULL));
    else if (strcmp(argv[1], "sparse") == 0)
        mismatch_sparse();
    else if (strcmp(argv[1], "receive") == 0 && rank == 0)
        post_receive(data.handle, (int)number, TAG);
    else if (strcmp(argv[1], "block") == 0)
        OK(starpu_mpi_isend_detached(data.handle, rank, TAG + 1, MPI_COMM_WORLD, block,
                                     buffer_new(1).handle));
    buffer_free(data);
    return finish();
}
