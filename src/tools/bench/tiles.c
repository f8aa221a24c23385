#include "tools/bench/tiles.h"

#include <stdlib.h>

#include <starpu_mpi.h>

#include "tools/bench/job.h"
#include "tools/bench/payload.h"
#include "tools/bench/starpu_check.h"
#include "util/memory.h"

enum {
    MAX_OPERANDS = 3
};

struct tile {
    starpu_data_handle_t handle;
    unsigned char *bytes; /* on its owner */
    uint64_t seed;        /* after the tasks inserted so far */
};

struct matrix {
    int side;
    size_t tile_size;
    struct tile *tiles;
};

struct work {
    uint64_t expected[MAX_OPERANDS], result;
    int operands;
    double seconds;
};

static unsigned char *bytes_of(void *vector)
{
    return (unsigned char *)STARPU_VECTOR_GET_PTR(vector);
}

static void run_task(void *vectors[], void *arguments)
{
    double start = job_now();
    size_t size = STARPU_VECTOR_GET_NX(vectors[0]);
    struct work work;

    starpu_codelet_unpack_args(arguments, &work);
    for (int i = 0; i < work.operands; i++)
        payload_check(bytes_of(vectors[i]), size, work.expected[i]);
    payload_fill(bytes_of(vectors[0]), size, work.result);
    job_sleep(start + work.seconds - job_now());
}

static struct starpu_codelet codelet = {
    .cpu_funcs = { run_task },
    .nbuffers = STARPU_VARIABLE_NBUFFERS,
    .name = "update",
};

/* Of the squarest grid of ranks. */
static int grid_rows(void)
{
    int rows = 1;

    for (int divisor = 2; divisor <= job.ranks / divisor; divisor++)
        if (job.ranks % divisor == 0)
            rows = divisor;
    return rows;
}

struct matrix *matrix_create(const struct trial *trial, int side, int number)
{
    struct matrix *matrix = allocate(sizeof(*matrix));
    int rows = grid_rows(), columns = job.ranks / rows;

    *matrix = (struct matrix){
        .side = side,
        .tile_size = trial->size,
        .tiles = allocate_zeroed((size_t)side * (size_t)side, sizeof(struct tile)),
    };
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            struct tile *tile = matrix_tile(matrix, row, column);
            int owner = trial->line[row % rows * columns + column % columns];
            starpu_mpi_tag_t tag = ((starpu_mpi_tag_t)number * side + row) * side + column;

            tile->seed = seed_mix(trial->seed, (uint64_t)tag);
            if (owner == job.rank) {
                tile->bytes = allocate(trial->size);
                payload_fill(tile->bytes, trial->size, tile->seed);
            }
            starpu_vector_data_register(&tile->handle, owner == job.rank ? STARPU_MAIN_RAM : -1,
                                        (uintptr_t)tile->bytes, (uint32_t)trial->size, 1);
            starpu_mpi_data_register(tile->handle, tag, owner);
        }
    return matrix;
}

void matrix_check_and_free(struct matrix *matrix)
{
    for (size_t i = 0; i < (size_t)matrix->side * (size_t)matrix->side; i++) {
        struct tile *tile = &matrix->tiles[i];

        starpu_data_unregister(tile->handle);
        if (tile->bytes != NULL)
            payload_check(tile->bytes, matrix->tile_size, tile->seed);
        free(tile->bytes);
    }
    free(matrix->tiles);
    free(matrix);
}

struct tile *matrix_tile(struct matrix *matrix, int row, int column)
{
    return &matrix->tiles[(size_t)row * (size_t)matrix->side + (size_t)column];
}

void tile_update(struct tile *target, const struct tile *first, const struct tile *second,
                 int priority, double seconds)
{
    const struct tile *operands[MAX_OPERANDS + 1] = { target, first, second, NULL };
    struct starpu_data_descr accesses[MAX_OPERANDS];
    struct work work = { .result = seed_mix(target->seed, 0), .seconds = seconds };

    for (int i = 0; operands[i] != NULL; i++, work.operands++) {
        accesses[i].handle = operands[i]->handle;
        accesses[i].mode = i == 0 ? STARPU_RW : STARPU_R;
        work.expected[i] = operands[i]->seed;
    }
    target->seed = work.result;
    CHECK_STARPU(starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_PRIORITY, priority,
                                        STARPU_DATA_MODE_ARRAY, accesses, work.operands,
                                        STARPU_VALUE, &work, sizeof(work), 0));
}

void tiles_wait_for_tasks(void)
{
    CHECK_STARPU(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    CHECK_STARPU(starpu_mpi_barrier(MPI_COMM_WORLD));
}
