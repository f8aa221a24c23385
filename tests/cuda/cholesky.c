/*
 * ranks: any. A Cholesky factorisation whose tiles live on the GPUs gives a serial one's very bits.
 * Its tasks fetch their tiles and compute on the processor, so that the stand-in can run them.
 */
#include <math.h>

#include "cuda/gpu_case.h"

enum {
    TILES = 8,
    ORDER = 96,
};

typedef double tile[ORDER][ORDER];

/* Each writes its first tile. */

static void factorise(tile a)
{
    for (int j = 0; j < ORDER; j++)
        for (int i = j; i < ORDER; i++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] = i == j ? sqrt(a[j][j]) : a[i][j] / a[j][j];
        }
}

static void solve(tile a, tile diagonal)
{
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * diagonal[j][k];
            a[i][j] /= diagonal[j][j];
        }
}

static void update(tile a, tile left, tile right)
{
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++)
            for (int k = 0; k < ORDER; k++)
                a[i][j] -= left[i][k] * right[j][k];
}

/* The number of tiles tells the operation. */
__attribute__((noinline)) static void compute(tile *const tiles[], int count)
{
    if (count == 1)
        factorise(*tiles[0]);
    else if (count == 2)
        solve(*tiles[0], *tiles[1]);
    else if (count == 3)
        update(*tiles[0], *tiles[1], *tiles[2]);
}

static void run_task(void *buffers[], void *unused)
{
    int count = (int)STARPU_TASK_GET_NBUFFERS(starpu_task_get_current());
    tile *copies = allocate(3 * sizeof(tile));

    (void)unused;
    for (int i = 0; i < count; i++)
        copy_across(copies[i], (void *)STARPU_MATRIX_GET_PTR(buffers[i]), sizeof(tile));
    compute((tile *[]){ &copies[0], &copies[1], &copies[2] }, count);
    copy_across((void *)STARPU_MATRIX_GET_PTR(buffers[0]), copies[0], sizeof(tile));
    free(copies);
}

static struct cell {
    tile serial;
    void *on_gpu;
    starpu_data_handle_t handle;
} cells[TILES][TILES];

static void insert(int count, struct cell *const operands[])
{
    static struct starpu_codelet codelet = { .cuda_funcs = { run_task },
                                             .nbuffers = STARPU_VARIABLE_NBUFFERS };
    struct starpu_data_descr data[3];
    tile *serial[3];

    for (int i = 0; i < count; i++) {
        data[i] = (struct starpu_data_descr){ operands[i]->handle, i == 0 ? STARPU_RW : STARPU_R };
        serial[i] = &operands[i]->serial;
    }
    OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_DATA_MODE_ARRAY, data, count, 0));
    compute(serial, count);
}

static int owner_of(int row, int column)
{
    return (row + 2 * column) % ranks;
}

static void create(int row, int column)
{
    struct cell *cell = &cells[row][column];

    cell->on_gpu = device_allocate(sizeof(tile));
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++) {
            int y = row * ORDER + i, x = column * ORDER + j;

            cell->serial[i][j] = 1.0 / (1 + x + y) + (x == y ? TILES * ORDER : 0);
        }
    if (owner_of(row, column) == rank)
        copy_across(cell->on_gpu, cell->serial, sizeof(tile));
    else
        device_fill(cell->on_gpu, sizeof(tile), 0);
    starpu_matrix_data_register(&cell->handle, gpu_node, (uintptr_t)cell->on_gpu, ORDER, ORDER,
                                ORDER, sizeof(double));
    starpu_mpi_data_register(cell->handle, row * TILES + column, owner_of(row, column));
}

static void verify_and_free(int row, int column)
{
    struct cell *cell = &cells[row][column];
    static unsigned char found[sizeof(tile)];

    starpu_data_unregister(cell->handle);
    copy_across(found, cell->on_gpu, sizeof(tile));
    EXPECT(isfinite(cell->serial[ORDER - 1][ORDER - 1]), "the matrix has no factor");
    EXPECT(owner_of(row, column) != rank ||
               memcmp(found, (unsigned char *)cell->serial, sizeof(tile)) == 0,
           "tile (%d, %d) is wrong", row, column);
    OK(cudaFree(cell->on_gpu));
}

int main(void)
{
    start_on_gpu();
    for (int row = 0; row < TILES; row++)
        for (int column = 0; column <= row; column++)
            create(row, column);

    /* So that a tile's sends are all posted before its value is ready, and form one multicast. */
    if (rank == owner_of(0, 0))
        OK(starpu_data_acquire_on_node(cells[0][0].handle, gpu_node, STARPU_RW));
    for (int k = 0; k < TILES; k++) {
        insert(1, (struct cell *[]){ &cells[k][k] });
        for (int row = k + 1; row < TILES; row++)
            insert(2, (struct cell *[]){ &cells[row][k], &cells[k][k] });
        for (int row = k + 1; row < TILES; row++)
            for (int column = k + 1; column <= row; column++)
                insert(3,
                       (struct cell *[]){ &cells[row][column], &cells[row][k], &cells[column][k] });
    }
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));
    if (rank == owner_of(0, 0))
        starpu_data_release_on_node(cells[0][0].handle, gpu_node);
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    for (int row = 0; row < TILES; row++)
        for (int column = 0; column <= row; column++)
            verify_and_free(row, column);
    stop_starpu();
    return EXIT_SUCCESS;
}
