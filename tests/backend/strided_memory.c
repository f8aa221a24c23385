/* ranks: 2. Sending every tile of a 512 MiB column-major matrix needs no second copy of it. The
 * tiles are StarPU's `matrix`, or a user's interface that is `packed` or has a `datatype`. */
#include <sys/resource.h>

#include "backend/case.h"
#include "support/tile_interface.h"

enum {
    SIDE = 8192,
    TILE = 256,
    TILES = SIDE / TILE,
    MOST_MIB = 64,
};

static long peak_mib(void)
{
#ifdef __SANITIZE_THREAD__
    static long peak; /* sampled, as the kernel's would count the sanitizer's own memory */
    long now = resident_kib() / 1024;

    return peak = now > peak ? now : peak;
#else
    struct rusage usage;

    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss / 1024;
#endif
}

static starpu_data_handle_t register_tile(double *corner, bool is_builtin)
{
    starpu_data_handle_t handle;

    if (!is_builtin)
        return tile_register((struct tile){ corner, TILE, SIDE });
    starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)corner, SIDE, TILE, TILE,
                                sizeof(double));
    return handle;
}

static void post_transfers(const starpu_data_handle_t *tiles, int count)
{
    if (rank == 0)
        await(1);
    for (int t = 0; t < count; t++)
        if (rank == 0)
            OK(starpu_mpi_isend_detached(tiles[t], 1, t, MPI_COMM_WORLD, count_callback, NULL));
        else
            OK(starpu_mpi_irecv_detached(tiles[t], 0, t, MPI_COMM_WORLD, count_callback, NULL));
    if (rank == 1)
        notify(0);
}

int main(int argc, char **argv)
{
    static starpu_data_handle_t tiles[TILES * TILES];
    const char *kind = argc == 2 ? argv[1] : "";
    bool is_builtin = strcmp(kind, "matrix") == 0, has_datatype = strcmp(kind, "datatype") == 0;
    size_t cells = (size_t)SIDE * SIDE;

    EXPECT(is_builtin || has_datatype || strcmp(kind, "packed") == 0,
           "usage: strided_memory matrix|packed|datatype");
    start(2);
    if (has_datatype)
        tile_datatype_register();

    double *matrix = allocate(cells * sizeof(double));

    for (size_t i = 0; i < cells; i++)
        matrix[i] = rank == 0 ? (double)i : -1;
    for (size_t t = 0; t < COUNT(tiles); t++)
        tiles[t] = register_tile(&matrix[t / TILES * TILE * SIDE + t % TILES * TILE], is_builtin);

    long before = peak_mib();

    post_transfers(tiles, COUNT(tiles));
    for (; callbacks < COUNT(tiles); nap(1))
        peak_mib();
    for (int t = 0; t < COUNT(tiles); t++)
        starpu_data_unregister(tiles[t]);
    for (size_t i = 0; i < cells; i++)
        EXPECT(matrix[i] == (double)i, "cell %zu is wrong", i);
    EXPECT(peak_mib() - before <= MOST_MIB, "it took %ld MiB more", peak_mib() - before);
    free(matrix);
    if (has_datatype)
        tile_datatype_unregister();
    return finish();
}
