/* solver ORDER TILE_ORDER: the time of a Cholesky factorisation as a dense solver runs it, with
 * LAPACK's kernels, workers that never sleep, and its own data interface and MPI datatype. */
#include <math.h>

#include "program.h"
#include "support/tile_interface.h"

/* Fortran passes the length of each string last. */
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dtrsm_(const char *, const char *, const char *, const char *, const int *, const int *,
            const double *, const double *, const int *, double *, const int *, size_t, size_t,
            size_t, size_t);
void dsyrk_(const char *, const char *, const int *, const int *, const double *, const double *,
            const int *, const double *, double *, const int *, size_t, size_t);
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *, size_t, size_t);

static const double one = 1, minus_one = -1, tolerance = 1e-12;

static struct block {
    starpu_data_handle_t handle;
    double *cells; /* on its owner */
} * blocks;
static int order, tile_order, side;

static void potrf(void **tiles, void *unused)
{
    const struct tile *a = tiles[0];
    int info;

    (void)unused;
    dpotrf_("L", &a->order, a->cells, &a->stride, &info, 1);
    EXPECT(info == 0, "a diagonal tile is not positive definite");
}

static void trsm(void **tiles, void *unused)
{
    const struct tile *a = tiles[0], *b = tiles[1];

    (void)unused;
    dtrsm_("R", "L", "T", "N", &b->order, &b->order, &one, a->cells, &a->stride, b->cells,
           &b->stride, 1, 1, 1, 1);
}

static void syrk(void **tiles, void *unused)
{
    const struct tile *a = tiles[0], *c = tiles[1];

    (void)unused;
    dsyrk_("L", "N", &c->order, &c->order, &minus_one, a->cells, &a->stride, &one, c->cells,
           &c->stride, 1, 1);
}

static void gemm(void **tiles, void *unused)
{
    const struct tile *a = tiles[0], *b = tiles[1], *c = tiles[2];

    (void)unused;
    dgemm_("N", "T", &c->order, &c->order, &c->order, &minus_one, a->cells, &a->stride, b->cells,
           &b->stride, &one, c->cells, &c->stride, 1, 1);
}

static struct starpu_codelet potrf_codelet = { .cpu_funcs = { potrf },
                                               .nbuffers = 1,
                                               .modes = { STARPU_RW } };
static struct starpu_codelet trsm_codelet = { .cpu_funcs = { trsm },
                                              .nbuffers = 2,
                                              .modes = { STARPU_R, STARPU_RW } };
static struct starpu_codelet syrk_codelet = { .cpu_funcs = { syrk },
                                              .nbuffers = 2,
                                              .modes = { STARPU_R, STARPU_RW } };
static struct starpu_codelet gemm_codelet = { .cpu_funcs = { gemm },
                                              .nbuffers = 3,
                                              .modes = { STARPU_R, STARPU_R, STARPU_RW } };

static starpu_data_handle_t at(int row, int column)
{
    return blocks[row * side + column].handle;
}

static double noise(uint64_t seed)
{
    return (double)(scramble(seed + 1) >> 11) * 0x1p-53 - 0.5;
}

/* Of the lower triangle. A dominant diagonal makes the matrix positive definite. */
static double entry(int row, int column)
{
    return noise((uint64_t)row * order + column) + (row == column ? order : 0);
}

static void open_block(int row, int column)
{
    struct block *block = &blocks[row * side + column];
    struct tile tile = { NULL, tile_order, tile_order };

    if (owner_of(row, column) == rank) {
        block->cells = tile.cells = allocate(tile_bytes(&tile));
        for (int j = 0; j < tile_order; j++)
            for (int i = 0; i < tile_order; i++)
                tile_column(&tile, j)[i] = entry(row * tile_order + i, column * tile_order + j);
    }
    block->handle = tile_register(tile);
    starpu_mpi_data_register(block->handle, row * side + column, owner_of(row, column));
}

/* The nearer a task is to the critical path, the higher its priority. */
static void submit_step(int k)
{
    int top = 2 * (side - k);

    OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &potrf_codelet, STARPU_PRIORITY, top, STARPU_RW,
                              at(k, k), 0));
    for (int i = k + 1; i < side; i++)
        OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &trsm_codelet, STARPU_PRIORITY, top - i, STARPU_R,
                                  at(k, k), STARPU_RW, at(i, k), 0));
    starpu_mpi_cache_flush(MPI_COMM_WORLD, at(k, k));
    for (int j = k + 1; j < side; j++) {
        OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &syrk_codelet, STARPU_PRIORITY, top - j, STARPU_R,
                                  at(j, k), STARPU_RW, at(j, j), 0));
        for (int i = j + 1; i < side; i++)
            OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &gemm_codelet, STARPU_PRIORITY, top - j - i,
                                      STARPU_R, at(i, k), STARPU_R, at(j, k), STARPU_RW, at(i, j),
                                      0));
        starpu_mpi_cache_flush(MPI_COMM_WORLD, at(j, k));
    }
}

/* Collective: replace the vector with its product by the factor, or by the factor's transpose. */
static void multiply(double *vector, bool transposed)
{
    double *share = allocate(order * sizeof(*share));

    for (int j = 0; j < order; j++)
        for (int i = j; i < order; i++) {
            const double *cells = blocks[i / tile_order * side + j / tile_order].cells;

            if (cells != NULL)
                share[transposed ? j : i] += vector[transposed ? i : j] *
                                             cells[j % tile_order * tile_order + i % tile_order];
        }
    OK(MPI_Allreduce(share, vector, order, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD));
    free(share);
}

/* The factor times its transpose must do to a random vector what the matrix does. */
static void check_factor(void)
{
    double *product = allocate(order * sizeof(*product));

    for (int i = 0; i < order; i++)
        product[i] = noise(i);
    multiply(product, true);
    multiply(product, false);
    for (int i = rank; i < order; i += ranks) {
        double expected = 0;

        for (int j = 0; j < order; j++)
            expected += (i < j ? entry(j, i) : entry(i, j)) * noise(j);
        EXPECT(fabs(product[i] - expected) <= tolerance * order,
               "the factor is wrong: row %d gives %.15g, not %.15g", i, product[i], expected);
    }
    free(product);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3, "usage: solver ORDER TILE_ORDER");
    order = positive(argv[1]);
    tile_order = positive(argv[2]);
    EXPECT(order % tile_order == 0, "tiles of %d do not divide %d", tile_order, order);
    side = order / tile_order;
    start();
    tile_datatype_register();
    blocks = allocate(sizeof(*blocks) * side * side);
    for (int row = 0; row < side; row++)
        for (int column = 0; column <= row; column++)
            open_block(row, column);
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double begin = now();

    for (int k = 0; k < side; k++)
        submit_step(k);
    OK(starpu_task_wait_for_all());
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double seconds = now() - begin;

    for (int i = 0; i < side * side; i++)
        if (blocks[i].handle != NULL)
            starpu_data_unregister(blocks[i].handle);
    check_factor();
    for (int i = 0; i < side * side; i++)
        free(blocks[i].cells);
    free(blocks);
    tile_datatype_unregister();
    return finish(seconds);
}
