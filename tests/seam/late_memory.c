/* ranks: 4. Under STARPU_MPI_MEM_LATE, a receive takes its memory when its message comes. */
#include "backend/case.h"

enum {
    ROW = 1000,
    ROWS = 300,
    STRIDE = ROW + 24
};

static void receive_into_temporary(size_t size, bool is_early)
{
    starpu_data_handle_t handle;

    starpu_vector_data_register(&handle, -1, 0, size, 1);
    if (is_early) {
        notify(0);
        await(0);
    }
    post_receive(handle, 0, TAG);
    if (!is_early) {
        notify(rank); /* which starts after that receive has */
        await(rank);
        EXPECT(!starpu_data_test_if_allocated_on_node(handle, STARPU_MAIN_RAM),
               "the receive has memory before its message");
        notify(0);
    }
    OK(starpu_data_acquire(handle, STARPU_R));
    verify(starpu_data_get_local_ptr(handle), size, 1);
    starpu_data_release(handle);
    starpu_data_unregister(handle);
}

/* How a payload lies in memory is not known either until the message comes. */
static void receive_with_gaps(void)
{
    unsigned char *sparse = allocate((size_t)ROWS * STRIDE), *dense = allocate((size_t)ROWS * ROW);
    starpu_data_handle_t handle;

    starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)sparse, STRIDE, ROW, ROWS, 1);
    post_receive(handle, 0, TAG);
    notify(0);
    starpu_data_unregister(handle);
    for (size_t row = 0; row < ROWS; row++)
        memcpy(dense + row * ROW, sparse + row * STRIDE, ROW);
    verify(dense, (size_t)ROWS * ROW, 1);
    free(sparse);
    free(dense);
}

static void send_to_all(size_t size, bool is_early)
{
    struct buffer buffer = buffer_new(size);

    for (int peer = 1; peer < ranks; peer++)
        await(peer);
    buffer_fill(buffer, 1);
    multicast(buffer.handle, TAG, MPI_COMM_WORLD);
    buffer_free(buffer);
    for (int peer = 1; is_early && peer < ranks; peer++)
        notify(peer);
}

int main(void)
{
    static const size_t sizes[] = { 100, LARGE };

    start(4);
    for (int is_early = 0; is_early < 2; is_early++)
        for (int i = 0; i < 2; i++)
            (rank == 0 ? send_to_all : receive_into_temporary)(sizes[i], is_early);
    if (rank == 0)
        send_to_all((size_t)ROWS * ROW, false);
    else
        receive_with_gaps();
    return finish();
}
