/* simulated cholesky|gemm TILES TILE_ORDER GFLOPS: the makespan of a factorisation or a product
 * under StarPU's SimGrid build. A kernel runs nothing, and takes its flops at GFLOPS. */
#include <string.h>

#include "program.h"

static int side, order;
static double gflops;
static size_t tile_size;
static void *memory;

/* Nothing reads a tile, so all of a rank's share one. The job then fits in far less memory. */
static int lend_memory(unsigned node, void **address, size_t size, int flags)
{
    (void)node, (void)flags;
    *address = size == tile_size ? memory : allocate(size);
    return 0;
}

static int return_memory(unsigned node, void *address, size_t size, int flags)
{
    (void)node, (void)size, (void)flags;
    if (address != memory)
        free(address);
    return 0;
}

static starpu_data_handle_t *matrix_open(void)
{
    static int next_tag;
    starpu_data_handle_t *tiles = allocate(sizeof(starpu_data_handle_t) * side * side);

    for (int i = 0; i < side * side; i++) {
        int owner = owner_of(i / side, i % side);

        starpu_vector_data_register(&tiles[i], owner == rank ? STARPU_MAIN_RAM : -1,
                                    owner == rank ? (uintptr_t)memory : 0,
                                    tile_size / sizeof(double), sizeof(double));
        starpu_mpi_data_register(tiles[i], next_tag++, owner);
    }
    return tiles;
}

static void matrix_close(starpu_data_handle_t *tiles)
{
    for (int i = 0; tiles != NULL && i < side * side; i++)
        starpu_data_unregister(tiles[i]);
    free(tiles);
}

static double microseconds_of(struct starpu_task *task, struct starpu_perfmodel_arch *processor,
                              unsigned version)
{
    (void)processor, (void)version;
    return task->flops / gflops / 1e3;
}

static void never_run(void **buffers, void *unused)
{
    (void)buffers, (void)unused;
}

/* `cubes` is the kernel's flops over the cube of the tile's order. A rank inserts only the tasks
 * that touch its tiles, as solvers do. */
static void update(int priority, double cubes, starpu_data_handle_t output,
                   starpu_data_handle_t first, starpu_data_handle_t second)
{
    static struct starpu_perfmodel model = { .type = STARPU_PER_ARCH,
                                             .arch_cost_function = microseconds_of,
                                             .symbol = "flops" };
    static struct starpu_codelet codelet = { .cpu_funcs = { never_run },
                                             .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                             .model = &model };
    struct starpu_data_descr data[] = { { output, STARPU_RW },
                                        { first, STARPU_R },
                                        { second, STARPU_R } };
    int count = 1 + (first != NULL) + (second != NULL);
    bool is_concerned = false;

    for (int i = 0; i < count; i++)
        is_concerned |= starpu_mpi_data_get_rank(data[i].handle) == rank;
    if (is_concerned)
        OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_PRIORITY, priority, STARPU_FLOPS,
                                  cubes * order * order * order, STARPU_DATA_MODE_ARRAY, data,
                                  count, 0));
}

static void factorise(starpu_data_handle_t (*a)[side])
{
    for (int k = 0; k < side; k++) {
        update(3 * (side - k), 1.0 / 3, a[k][k], NULL, NULL);
        for (int i = k + 1; i < side; i++)
            update(3 * side - 2 * k - i, 1, a[i][k], a[k][k], NULL);
        for (int j = k + 1; j < side; j++)
            for (int i = j; i < side; i++)
                update(3 * side - k - j - i, i == j ? 1 : 2, a[i][j], a[i][k],
                       i == j ? NULL : a[j][k]);
    }
}

static void multiply(starpu_data_handle_t (*c)[side], starpu_data_handle_t (*a)[side],
                     starpu_data_handle_t (*b)[side])
{
    for (int k = 0; k < side; k++)
        for (int i = 0; i < side; i++)
            for (int j = 0; j < side; j++)
                update(side - k, 2, c[i][j], a[i][k], b[k][j]);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 5 && (strcmp(argv[1], "cholesky") == 0 || strcmp(argv[1], "gemm") == 0),
           "usage: simulated cholesky|gemm TILES TILE_ORDER GFLOPS");

    bool is_product = strcmp(argv[1], "gemm") == 0;

    side = positive(argv[2]);
    order = positive(argv[3]);
    gflops = positive(argv[4]);
    tile_size = sizeof(double) * order * order;
    memory = allocate(tile_size);
    starpu_malloc_set_hooks(lend_memory, return_memory);
    OK(starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, NULL));
    OK(starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank));
    OK(starpu_mpi_comm_size(MPI_COMM_WORLD, &ranks));

    void *c = matrix_open(), *a = is_product ? matrix_open() : NULL;
    void *b = is_product ? matrix_open() : NULL;

    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double begin = starpu_timing_now();

    if (is_product)
        multiply(c, a, b);
    else
        factorise(c);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double makespan = (starpu_timing_now() - begin) / 1e6;

    matrix_close(a);
    matrix_close(b);
    matrix_close(c);
    OK(starpu_mpi_shutdown());
    free(memory);
    if (rank == 0)
        printf("seconds: %.9f\n", makespan);
    return EXIT_SUCCESS;
}
