/* ranks: 4. Strided blocks, sparse matrices and users' datatypes arrive whole, their gaps intact.
 */
#include "backend/case.h"

enum {
    NX = 301,
    NY = 40,
    NZ = 11,
    GAP_BYTE = 0xa5
};

/* NY * NZ rows of NX bytes, with gaps that differ between ranks. Rank 3 has none. */
struct grid {
    unsigned char *bytes;
    unsigned ldy, ldz;
};

static unsigned char *row_of(const struct grid *grid, int row)
{
    return grid->bytes + (size_t)(row / NY) * grid->ldz + (size_t)(row % NY) * grid->ldy;
}

static struct grid grid_new(unsigned plane_gap, bool filled)
{
    struct grid grid = { .ldy = NX + 3 - (unsigned)rank };

    grid.ldz = NY * grid.ldy + plane_gap;
    grid.bytes = memset(allocate((size_t)NZ * grid.ldz), GAP_BYTE, (size_t)NZ * grid.ldz);
    for (int row = 0; row < NY * NZ && filled; row++)
        fill(row_of(&grid, row), NX, row);
    return grid;
}

static void exchange_and_check(starpu_data_handle_t handle, struct grid grid, unsigned plane_gap)
{
    struct grid expected = grid_new(plane_gap, true);

    broadcast(handle, odd_ranks);
    starpu_data_unregister(handle);
    EXPECT(memcmp(grid.bytes, expected.bytes, (size_t)NZ * grid.ldz) == 0, "the grid differs");
    free(grid.bytes);
    free(expected.bytes);
}

static void block(void)
{
    unsigned plane_gap = 5 * (3 - (unsigned)rank);
    struct grid grid = grid_new(plane_gap, rank == 0);
    starpu_data_handle_t handle;

    starpu_block_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)grid.bytes, grid.ldy, grid.ldz,
                               NX, NY, NZ, 1);
    exchange_and_check(handle, grid, plane_gap);
}

static struct starpu_data_interface_ops rows_ops;

static int make_datatype(starpu_data_handle_t handle, MPI_Datatype *type)
{
    const struct starpu_matrix_interface *matrix =
        starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);

#if MPI_VERSION >= 4
    if (rank > 1)
        OK(MPI_Type_vector_c(NY * NZ, NX, matrix->ld, MPI_BYTE, type));
    else
#endif
        OK(MPI_Type_vector(NY * NZ, NX, (int)matrix->ld, MPI_BYTE, type));
    OK(MPI_Type_commit(type));
    return 0;
}

static void free_datatype(MPI_Datatype *type)
{
    OK(MPI_Type_free(type));
}

/* A matrix under an identity of its own, which can travel only by its datatype. */
static void user_datatype(void)
{
    struct grid grid = grid_new(0, rank == 0);
    struct starpu_matrix_interface matrix = { .id = STARPU_MATRIX_INTERFACE_ID,
                                              .ptr = (uintptr_t)grid.bytes,
                                              .dev_handle = (uintptr_t)grid.bytes,
                                              .nx = NX,
                                              .ny = NY * NZ,
                                              .ld = grid.ldy,
                                              .elemsize = 1,
                                              .allocsize = (size_t)NX * NY * NZ };
    starpu_data_handle_t handle;

    rows_ops = starpu_interface_matrix_ops;
    rows_ops.interfaceid = starpu_data_interface_get_next_id();
    rows_ops.pack_data = NULL;
    starpu_data_register(&handle, STARPU_MAIN_RAM, &matrix, &rows_ops);
    OK(starpu_mpi_datatype_register(handle, make_datatype, free_datatype));
    exchange_and_check(handle, grid, 0);
}

static void sparse_matrix(void)
{
    enum {
        ROWS = 3000
    };
    static unsigned char values[ROWS];
    static uint32_t columns[ROWS], starts[ROWS + 1];
    starpu_data_handle_t handle;

    for (uint32_t row = 0; row < ROWS && rank == 0; row++) {
        values[row] = pattern(1, row);
        columns[row] = ROWS - 1 - row;
        starts[row + 1] = row + 1;
    }
    starpu_csr_data_register(&handle, STARPU_MAIN_RAM, ROWS, ROWS, (uintptr_t)values, columns,
                             starts, 0, 1);
    broadcast(handle, even_ranks);
    starpu_data_unregister(handle);
    verify(values, ROWS, 1);
    for (uint32_t row = 0; row < ROWS; row++)
        EXPECT(columns[row] == ROWS - 1 - row && starts[row + 1] == row + 1, "row %u differs", row);
}

int main(void)
{
    start(4);
    block();
    user_datatype();
    sparse_matrix();
    return finish();
}
