/* ranks: 3. StarPU's cache serves MPI_COMM_WORLD, although each rank has started on itself alone.
 * With "beyond", it is asked to note a rank for which it has no room. */
#include "backend/case.h"

static void write_value(void *buffers[], void *argument)
{
    int value;

    starpu_codelet_unpack_args(argument, &value);
    fill((unsigned char *)STARPU_VECTOR_GET_PTR(buffers[0]), STARPU_VECTOR_GET_NX(buffers[0]),
         value);
}

static struct starpu_codelet writer = { .cpu_funcs = { write_value },
                                        .nbuffers = 1,
                                        .modes = { STARPU_W } };

int main(int argc, char **argv)
{
    MPI_Comm alone;

    start_mpi(3, MPI_THREAD_MULTIPLE);
    OK(MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &alone));
    start_starpu_on(alone);

    struct buffer data = buffer_new(64);

    starpu_mpi_data_register(data.handle, TAG, 0);
    if (argc > 1 && strcmp(argv[1], "beyond") == 0)
        starpu_mpi_cached_send_set(data.handle, ranks);
    for (int value = 1; value <= 3; value++) {
        OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &writer, STARPU_W, data.handle, STARPU_VALUE,
                                  &value, sizeof(value), 0));
        for (int peer = 1; peer < ranks; peer++) {
            EXPECT(!starpu_mpi_cached_send(data.handle, peer), "a write left rank %d cached", peer);
            starpu_mpi_get_data_on_node_detached(MPI_COMM_WORLD, data.handle, peer, NULL, NULL);
            EXPECT(starpu_mpi_cached_send(data.handle, peer) == (rank == 0),
                   "the cache is wrong about rank %d", peer);
        }
        buffer_verify(data, value);
    }
    buffer_free(data);
    stop_starpu();
    OK(MPI_Comm_free(&alone));
    OK(MPI_Finalize());
    return EXIT_SUCCESS;
}
