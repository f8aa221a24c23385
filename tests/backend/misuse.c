/* ranks: 2. Makes the mistake that its arguments describe, which must end the job. */
#include "backend/case.h"

static void mismatch(size_t sent, size_t held, bool late)
{
    struct buffer data = buffer_new(rank == 0 ? sent : held);

    broadcast(data.handle, late ? odd_ranks : nobody);
    buffer_free(data);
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
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    if (strcmp(argv[1], "sizes") == 0 && argc == 5)
        mismatch((size_t)number, strtoul(argv[3], NULL, 10), strcmp(argv[4], "late") == 0);
    else if (strcmp(argv[1], "send") == 0 && rank == 0)
        post_send(data.handle, (int)number, TAG);
    else if (strcmp(argv[1], "receive") == 0 && rank == 0)
        post_receive(data.handle, (int)number, TAG);
    else if (strcmp(argv[1], "block") == 0)
        OK(starpu_mpi_isend_detached(data.handle, rank, TAG + 1, MPI_COMM_WORLD, block,
                                     buffer_new(1).handle));
    buffer_free(data);
    return finish();
}
