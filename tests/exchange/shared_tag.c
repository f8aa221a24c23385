/* On 2 ranks, a fetch takes the handle of its own communicator where several have the tag. */
#include "exchange/tasks.h"

enum {
    SIZE = 100,
    COMMS = 3,
    NONE = -1,
};

static MPI_Comm comms[COMMS];

/* Its value is its communicator's number, plus COMMS for each generation. */
static starpu_data_handle_t own(int value)
{
    starpu_data_handle_t handle = vector_without_value(SIZE);

    starpu_mpi_data_register_comm(handle, TAG, rank, comms[value % COMMS]);
    submit_fill(handle, value);
    return handle;
}

/* Each rank asks the other, and itself. */
static void expect_fetch(int comm, int value)
{
    ramify_starpu_need needs[] = { { .owner = 0, .tag = TAG }, { .owner = 1, .tag = TAG } };

    RETURNS(value == NONE ? RAMIFY_ERR_NOT_FOUND : RAMIFY_OK,
            ramify_starpu_fetch(comms[comm], needs, COUNT(needs)));
    for (int i = 0; i < COUNT(needs) && value != NONE; i++) {
        submit_check(needs[i].handle, value);
        starpu_data_unregister(needs[i].handle);
    }
}

/* A rank that names one of its handles gets the value of the other, and not the one it has. */
static void fetch_into(starpu_data_handle_t handle, int comm, int value)
{
    ramify_starpu_need need = { .owner = rank, .tag = TAG, .handle = handle };

    OK(ramify_starpu_fetch(comms[comm], &need, 1));
    submit_check(handle, value);
}

int main(void)
{
    start(2);
    for (int i = 0; i < COMMS; i++) {
        OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]));
        introduce(comms[i]);
    }

    starpu_data_handle_t first = own(0), second = own(1);

    expect_fetch(0, 0);
    expect_fetch(1, 1);
    expect_fetch(2, NONE);

    starpu_data_handle_t twin = own(COMMS);

    expect_fetch(0, NONE);
    expect_fetch(1, 1);
    starpu_data_unregister_submit(first);
    expect_fetch(0, COMMS);
    fetch_into(twin, 1, 1);
    starpu_data_unregister(twin);
    expect_fetch(2, 1);
    starpu_data_unregister(second);
    expect_fetch(1, NONE);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    for (int i = 0; i < COMMS; i++)
        OK(MPI_Comm_free(&comms[i]));
    return finish_checks();
}
