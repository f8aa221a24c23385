// A C++ program on both libraries. It prints what examples/task_graph.c does.
#include <cstdio>
#include <numeric>
#include <vector>

#include <ramify.h>
#include <ramify_starpu.h>

int main(int argc, char **argv)
{
    std::vector<int> values(1 << 18);
    starpu_data_handle_t handle;
    int rank;

    if (starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, nullptr) != 0)
        return 1;
    starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank);
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM,
                                reinterpret_cast<uintptr_t>(values.data()), values.size(),
                                sizeof(int));
    starpu_mpi_data_register(handle, 1, 0);
    starpu_data_acquire(handle, STARPU_W);
    values.assign(values.size(), rank == 0 ? 3 : 0);
    starpu_mpi_get_data_on_all_nodes_detached(MPI_COMM_WORLD, handle);
    starpu_data_release(handle);
    starpu_data_unregister(handle);
    ramify_group_free(nullptr); // which only libramify has
    starpu_mpi_shutdown();
    if (std::accumulate(values.begin(), values.end(), 0) != 3 << 18)
        return 1;
    std::printf("rank %d: the sum is right\n", rank);
    return 0;
}
