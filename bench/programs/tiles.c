/* tiles stream|strided|first BYTES COUNT [RANK]: the time for each tile, when rank 0 sends COUNT of
 * them to every other rank and all receives are posted first. `strided` takes them from a larger
 * matrix, and `first` times the job's very first tiles. With a RANK, only the other recipients
 * count. */
#include <sched.h>
#include <sys/syscall.h>

#include "program.h"

enum {
    WARM_UPS = 2,
    ROUNDS = 7,
    STRIDED_ROWS = 512,
    STRIDED_GAP = 64,
};

static struct tile {
    starpu_data_handle_t handle;
    uint64_t *words;
} * tiles;
static int count, ignored_rank; /* 0 for none */
static size_t rows, columns, stride;

/* With more ranks than cores, a poller that yields still starves the others. */
int sched_yield(void)
{
    return ranks > 2 ? usleep(200) : (int)syscall(SYS_sched_yield);
}

static uint64_t first_word(int round, int tile, size_t column)
{
    return ((uint64_t)round * count + tile + 1) * UINT64_C(0x9e3779b97f4a7c15) + column * rows;
}

static void write_tile(int round, int tile)
{
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            tiles[tile].words[column * stride + row] = first_word(round, tile, column) + row;
}

static void check_tile(int round, int tile)
{
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            EXPECT(tiles[tile].words[column * stride + row] ==
                       first_word(round, tile, column) + row,
                   "tile %d is wrong in round %d", tile, round);
}

/* Rank 0 keeps the tile, so that its sends wait. */
static void post(int tile)
{
    starpu_data_handle_t handle = tiles[tile].handle;

    if (rank != 0) {
        OK(starpu_mpi_irecv_detached(handle, 0, tile, MPI_COMM_WORLD, NULL, NULL));
        return;
    }
    OK(starpu_data_acquire(handle, STARPU_RW));
    for (int to = 1; to < ranks; to++)
        OK(starpu_mpi_isend_detached(handle, to, tile, MPI_COMM_WORLD, NULL, NULL));
}

static double run_round(int round)
{
    for (int tile = 0; rank == 0 && tile < count; tile++)
        write_tile(round, tile);
    for (int tile = 0; tile < count; tile++)
        post(tile);
    nap(5);
    OK(MPI_Barrier(MPI_COMM_WORLD));

    double times[2] = { rank == 0 ? now() : 0 };

    for (int tile = 0; rank == 0 && tile < count; tile++)
        starpu_data_release(tiles[tile].handle);
    for (int tile = 0; tile < count; tile++) {
        OK(starpu_data_acquire(tiles[tile].handle, STARPU_RW));
        starpu_data_release(tiles[tile].handle);
    }
    times[1] = ignored_rank > 0 && (rank == 0 || rank == ignored_rank) ? 0 : now();
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    for (int tile = 0; tile < count; tile++)
        check_tile(round, tile);
    OK(MPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    return times[1] - times[0];
}

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

static double median_round(void)
{
    double seconds[WARM_UPS + ROUNDS];

    for (int round = 0; round < COUNT(seconds); round++)
        seconds[round] = run_round(round);
    qsort(seconds + WARM_UPS, ROUNDS, sizeof(*seconds), by_value);
    return seconds[WARM_UPS + ROUNDS / 2];
}

int main(int argc, char **argv)
{
    const char *mode = argc == 4 || argc == 5 ? argv[1] : "";
    bool strided = strcmp(mode, "strided") == 0, first = strcmp(mode, "first") == 0;

    EXPECT(strided || first || strcmp(mode, "stream") == 0,
           "usage: tiles stream|strided|first BYTES COUNT [RANK]");

    size_t words = positive(argv[2]) / sizeof(uint64_t);

    rows = strided ? STRIDED_ROWS : words;
    EXPECT(words > 0 && words >= rows, "%s bytes are less than a column", argv[2]);
    columns = words / rows;
    stride = strided ? rows + STRIDED_GAP : rows;
    count = positive(argv[3]);
    ignored_rank = argc == 5 ? positive(argv[4]) : 0;
    start();
    starpu_pause(); /* idle workers would spin */
    tiles = allocate(count * sizeof(*tiles));
    for (int i = 0; i < count; i++) {
        size_t bytes = columns * stride * sizeof(uint64_t);

        tiles[i].words = memset(allocate(bytes), 1, bytes);
        starpu_matrix_data_register(&tiles[i].handle, STARPU_MAIN_RAM, (uintptr_t)tiles[i].words,
                                    stride, rows, columns, sizeof(uint64_t));
    }
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double seconds = first ? run_round(0) : median_round();

    for (int i = 0; i < count; i++) {
        starpu_data_unregister(tiles[i].handle);
        free(tiles[i].words);
    }
    free(tiles);
    starpu_resume();
    return finish(seconds / count);
}
