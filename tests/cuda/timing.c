/*
 * timing BYTES ROUNDS [early]: the time for rank 0 to bring a tile on its GPU to every other
 * rank's, and to hear from each that it is there. It runs on either backend. With `early`, receives
 * are posted only once the sends have completed.
 */
#include "cuda/gpu_case.h"

enum {
    WARM_ROUNDS = 5
};

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

static void settle_on_gpu(starpu_data_handle_t tile)
{
    OK(starpu_data_acquire_on_node(tile, gpu_node, STARPU_RW));
    starpu_data_release_on_node(tile, gpu_node);
}

static double time_sends(starpu_data_handle_t tile, starpu_data_handle_t token, bool is_early)
{
    OK(starpu_data_acquire_on_node(tile, gpu_node, STARPU_RW));
    for (int peer = 1; peer < ranks; peer++) {
        post_send(tile, peer, TAG);
        receive(token, peer, SIGNAL_TAG);
    }

    double start = starpu_timing_now();

    starpu_data_release_on_node(tile, gpu_node);
    if (is_early)
        settle_on_gpu(tile);
    for (int peer = 1; peer < ranks && is_early; peer++)
        OK(starpu_mpi_send(token, peer, SIGNAL_TAG, MPI_COMM_WORLD));
    for (int peer = 1; peer < ranks; peer++)
        receive(token, peer, SIGNAL_TAG);
    return starpu_timing_now() - start;
}

static void take_part(starpu_data_handle_t tile, starpu_data_handle_t token, bool is_early)
{
    if (!is_early)
        post_receive(tile, 0, TAG);
    OK(starpu_mpi_send(token, 0, SIGNAL_TAG, MPI_COMM_WORLD));
    if (is_early) {
        receive(token, 0, SIGNAL_TAG);
        post_receive(tile, 0, TAG);
    }
    settle_on_gpu(tile);
    OK(starpu_mpi_send(token, 0, SIGNAL_TAG, MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3 || argc == 4, "usage: timing BYTES ROUNDS [early]");

    size_t size = strtoul(argv[1], NULL, 10), rounds = strtoul(argv[2], NULL, 10);
    double *times = allocate((WARM_ROUNDS + rounds) * sizeof(*times)), *kept = times + WARM_ROUNDS;
    starpu_data_handle_t tile;

    start_on_gpu();
    EXPECT(!is_on_stand_in(), "the stand-in's times mean nothing");
    starpu_idle_hook_deregister(idle_hook); /* a dozing worker would start StarPU's copies late */

    struct buffer token = buffer_new(1);
    void *bytes = device_allocate(size);

    device_fill(bytes, size, rank);
    starpu_vector_data_register(&tile, gpu_node, (uintptr_t)bytes, size, 1);
    for (size_t round = 0; round < WARM_ROUNDS + rounds; round++)
        if (rank == 0)
            times[round] = time_sends(tile, token.handle, argc == 4);
        else
            take_part(tile, token.handle, argc == 4);
    starpu_data_unregister(tile);
    device_verify(bytes, size, 0);
    qsort(kept, rounds, sizeof(*kept), by_value);
    if (rank == 0)
        printf("bytes=%zu recipients=%d median_us=%.0f quartiles_us=%.0f,%.0f\n", size, ranks - 1,
               kept[rounds / 2], kept[rounds / 4], kept[rounds * 3 / 4]);
    buffer_free(token);
    free(times);
    OK(cudaFree(bytes));
    OK(starpu_mpi_shutdown());
    return EXIT_SUCCESS;
}
