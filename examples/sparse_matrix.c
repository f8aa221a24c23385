/*
 * The iteration x = 1 + A x, in StarPU tasks. A is sparse, and each rank holds some of its rows and
 * the same part of x. It fetches the other blocks of x that its rows name, its halo, from owners
 * that know nothing of those rows. The result is checked against a sequential run.
 *
 *   mpicc sparse_matrix.c -o sparse_matrix $(pkg-config --cflags --libs ramify-starpu) -lm
 *   mpirun -np 6 ./sparse_matrix
 */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ramify_starpu.h>

enum {
    BLOCKS = 24,
    BLOCK_SIZE = 512,
    TILES_PER_ROW = 4,
    ENTRIES_PER_TILE = 2 * BLOCK_SIZE,
    STEPS = 10
};

/* A block of A that is not empty. */
struct tile {
    int block_column;
    struct entry {
        int row, column;
        double value;
    } entries[ENTRIES_PER_TILE];
};

/* What a rank has of x. Two of these take turns as a step's input and output. */
struct vector {
    starpu_mpi_tag_t first_tag;
    starpu_data_handle_t blocks[BLOCKS]; /* its own, and its halo */
    ramify_starpu_need halo[BLOCKS];
    size_t halo_count;
};

static int rank, ranks;

/* The mathematics, which both runs share. */

/* The diagonal, its neighbour, a scattered tile, and one in the column that every row reads. */
static void make_row(int block, struct tile tiles[TILES_PER_ROW])
{
    int columns[TILES_PER_ROW] = { block, (block + 1) % BLOCKS, (block * block + 5) % BLOCKS, 0 };
    uint32_t state = (uint32_t)block;

    for (int t = 0; t < TILES_PER_ROW; t++) {
        tiles[t].block_column = columns[t];
        for (int i = 0; i < ENTRIES_PER_TILE; i++) {
            state = state * 1664525 + 1013904223;
            tiles[t].entries[i] = (struct entry){ i % BLOCK_SIZE, (int)(state >> 8) % BLOCK_SIZE,
                                                  (state >> 24) / 1200.0 };
        }
    }
}

static void set_to_ones(double y[BLOCK_SIZE])
{
    for (int i = 0; i < BLOCK_SIZE; i++)
        y[i] = 1;
}

static void add_product(double y[BLOCK_SIZE], const struct tile *tile, const double x[BLOCK_SIZE])
{
    for (const struct entry *e = tile->entries; e < tile->entries + ENTRIES_PER_TILE; e++)
        y[e->row] += e->value * x[e->column];
}

static void iterate_alone(double x[BLOCKS][BLOCK_SIZE])
{
    static struct tile tiles[TILES_PER_ROW];
    static double y[BLOCKS][BLOCK_SIZE];

    for (int block = 0; block < BLOCKS; block++)
        set_to_ones(x[block]);
    for (int step = 0; step < STEPS; step++) {
        for (int block = 0; block < BLOCKS; block++) {
            make_row(block, tiles);
            set_to_ones(y[block]);
            for (int t = 0; t < TILES_PER_ROW; t++)
                add_product(y[block], &tiles[t], x[tiles[t].block_column]);
        }
        memcpy(x, y, sizeof(y));
    }
}

/* The parallel run. */

static struct tile matrix[BLOCKS][TILES_PER_ROW]; /* only this rank's rows are filled */

static void reset_task(void *buffers[], void *unused)
{
    (void)unused;
    set_to_ones((double *)STARPU_VECTOR_GET_PTR(buffers[0]));
}

static void product_task(void *buffers[], void *arguments)
{
    const struct tile *tile;

    starpu_codelet_unpack_args(arguments, &tile);
    add_product((double *)STARPU_VECTOR_GET_PTR(buffers[0]), tile,
                (const double *)STARPU_VECTOR_GET_PTR(buffers[1]));
}

static struct starpu_codelet reset = { .cpu_funcs = { reset_task },
                                       .nbuffers = 1,
                                       .modes = { STARPU_W } };
static struct starpu_codelet product = { .cpu_funcs = { product_task },
                                         .nbuffers = 2,
                                         .modes = { STARPU_RW, STARPU_R } };

static int owner(int block)
{
    return block * ranks / BLOCKS;
}

static void submit_reset(starpu_data_handle_t y)
{
    STARPU_CHECK_RETURN_VALUE(starpu_task_insert(&reset, STARPU_W, y, 0), "starpu_task_insert");
}

static void submit_product(starpu_data_handle_t y, const struct tile *tile, starpu_data_handle_t x)
{
    STARPU_CHECK_RETURN_VALUE(starpu_task_insert(&product, STARPU_RW, y, STARPU_R, x, STARPU_VALUE,
                                                 &tile, sizeof(const struct tile *), 0),
                              "starpu_task_insert");
}

static starpu_data_handle_t new_block(void)
{
    starpu_data_handle_t handle;

    starpu_vector_data_register(&handle, -1, 0, BLOCK_SIZE, sizeof(double));
    return handle;
}

/* Only its owner gives a block a tag. */
static void register_own_blocks(struct vector *x)
{
    for (int block = 0; block < BLOCKS; block++)
        if (owner(block) == rank) {
            x->blocks[block] = new_block();
            starpu_mpi_data_register(x->blocks[block], x->first_tag + block, rank);
            submit_reset(x->blocks[block]);
        }
}

static void register_halo(struct vector *x)
{
    for (int block = 0; block < BLOCKS; block++)
        for (int t = 0; t < TILES_PER_ROW && owner(block) == rank; t++) {
            int column = matrix[block][t].block_column;

            if (x->blocks[column] != NULL)
                continue;
            x->blocks[column] = new_block();
            x->halo[x->halo_count++] = (ramify_starpu_need){ .owner = owner(column),
                                                             .tag = x->first_tag + column,
                                                             .handle = x->blocks[column] };
        }
}

/* Nothing here waits for a task: each block leaves when the previous step has produced it. */
static void submit_step(struct vector *x, struct vector *y)
{
    ramify_status status = ramify_starpu_fetch(MPI_COMM_WORLD, x->halo, x->halo_count);

    if (status != RAMIFY_OK) {
        fprintf(stderr, "%s\n", ramify_status_string(status));
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    for (int block = 0; block < BLOCKS; block++) {
        if (owner(block) != rank)
            continue;
        submit_reset(y->blocks[block]);
        for (const struct tile *tile = matrix[block]; tile < matrix[block] + TILES_PER_ROW; tile++)
            submit_product(y->blocks[block], tile, x->blocks[tile->block_column]);
    }
}

static bool block_agrees(starpu_data_handle_t handle, const double expected[BLOCK_SIZE])
{
    bool right = true;

    STARPU_CHECK_RETURN_VALUE(starpu_data_acquire(handle, STARPU_R), "starpu_data_acquire");

    const double *values = starpu_data_get_local_ptr(handle);

    for (int i = 0; i < BLOCK_SIZE; i++)
        right &= fabs(values[i] - expected[i]) < 1e-12 * expected[i];
    starpu_data_release(handle);
    return right;
}

int main(int argc, char **argv)
{
    static struct vector x[2] = { { .first_tag = 0 }, { .first_tag = BLOCKS } };
    static double expected[BLOCKS][BLOCK_SIZE];
    bool right = true;

    STARPU_CHECK_RETURN_VALUE(starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, NULL),
                              "starpu_mpi_init_conf");
    starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank);
    starpu_mpi_comm_size(MPI_COMM_WORLD, &ranks);

    for (int block = 0; block < BLOCKS; block++)
        if (owner(block) == rank)
            make_row(block, matrix[block]);
    for (int i = 0; i < 2; i++) {
        register_own_blocks(&x[i]);
        register_halo(&x[i]);
    }
    for (int step = 0; step < STEPS; step++)
        submit_step(&x[step % 2], &x[(step + 1) % 2]);

    iterate_alone(expected);
    for (int block = 0; block < BLOCKS; block++)
        if (owner(block) == rank)
            right &= block_agrees(x[STEPS % 2].blocks[block], expected[block]);

    for (int i = 0; i < 2; i++)
        for (int block = 0; block < BLOCKS; block++)
            if (x[i].blocks[block] != NULL)
                starpu_data_unregister(x[i].blocks[block]);
    starpu_mpi_shutdown();
    printf("rank %d: with a halo of %zu blocks, the result is %s\n", rank, x[0].halo_count,
           right ? "right" : "WRONG");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
