/* graph TILES TILE_BYTES TASK_MICROSECONDS: the makespan of a Cholesky graph whose kernels sleep,
 * so that many ranks fit on few cores. Each tile carries a digest of the updates that made it. */
#include <sched.h>

#include "program.h"

enum {
    WORDS_PER_PAGE = 512
};

struct tile {
    starpu_data_handle_t handle;
    uint64_t *words, expected;
};

static int side, task_microseconds;
static size_t words;
static struct tile *tiles;

/* With more ranks than cores, a poller that yields still starves the others. */
int sched_yield(void)
{
    return usleep(200);
}

static unsigned doze(void *unused)
{
    (void)unused;
    usleep(500);
    return 1;
}

static uint64_t mix(uint64_t digest, uint64_t input)
{
    return (digest ^ input >> 29) * UINT64_C(0x9e3779b97f4a7c15) + input;
}

static void kernel(void **buffers, void *unused)
{
    unsigned count = STARPU_TASK_GET_NBUFFERS(starpu_task_get_current());
    uint64_t *output = (uint64_t *)STARPU_VECTOR_GET_PTR(buffers[0]), digest = mix(output[0], 1);

    (void)unused;
    for (unsigned i = 1; i < count; i++) {
        const uint64_t *input = (uint64_t *)STARPU_VECTOR_GET_PTR(buffers[i]);

        for (size_t word = 0; word < words; word += WORDS_PER_PAGE)
            EXPECT(input[word] == input[0], "word %zu of a tile is wrong", word);
        digest = mix(digest, input[0]);
    }
    for (size_t word = 0; word < words; word += WORDS_PER_PAGE)
        output[word] = digest;
    usleep(task_microseconds);
}

static struct tile *at(int row, int column)
{
    return &tiles[row * side + column];
}

static void tile_open(struct tile *tile, int tag, int owner)
{
    tile->expected = tag;
    if (owner == rank) {
        tile->words = allocate(words * sizeof(uint64_t));
        for (size_t word = 0; word < words; word++)
            tile->words[word] = tag;
    }
    starpu_vector_data_register(&tile->handle, owner == rank ? STARPU_MAIN_RAM : -1,
                                (uintptr_t)tile->words, words, sizeof(uint64_t));
    starpu_mpi_data_register(tile->handle, tag, owner);
}

static void tile_close(struct tile *tile)
{
    starpu_data_unregister(tile->handle);
    EXPECT(tile->words == NULL || tile->words[0] == tile->expected, "tile %td is wrong",
           tile - tiles);
    free(tile->words);
}

static void update(int priority, struct tile *output, struct tile *first, struct tile *second)
{
    static struct starpu_codelet codelet = { .cpu_funcs = { kernel },
                                             .nbuffers = STARPU_VARIABLE_NBUFFERS };
    struct starpu_data_descr data[3] = { { output->handle, STARPU_RW } };
    struct tile *inputs[] = { first, second };
    int count = 1;

    output->expected = mix(output->expected, 1);
    for (int i = 0; i < COUNT(inputs) && inputs[i] != NULL; i++) {
        data[count++] = (struct starpu_data_descr){ inputs[i]->handle, STARPU_R };
        output->expected = mix(output->expected, inputs[i]->expected);
    }
    OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_PRIORITY, priority,
                              STARPU_DATA_MODE_ARRAY, data, count, 0));
}

static void factorise(void)
{
    for (int k = 0; k < side; k++) {
        update(3 * (side - k), at(k, k), NULL, NULL);
        for (int i = k + 1; i < side; i++)
            update(3 * side - 2 * k - i, at(i, k), at(k, k), NULL);
        for (int j = k + 1; j < side; j++)
            for (int i = j; i < side; i++)
                update(3 * side - k - j - i, at(i, j), at(i, k), i == j ? NULL : at(j, k));
    }
    OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
}

int main(int argc, char **argv)
{
    EXPECT(argc == 4, "usage: graph TILES TILE_BYTES TASK_MICROSECONDS");
    side = positive(argv[1]);
    words = (positive(argv[2]) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    task_microseconds = positive(argv[3]);
    start();

    int hook = starpu_idle_hook_register(doze, NULL);

    tiles = allocate(sizeof(*tiles) * side * side);
    for (int i = 0; i < side * side; i++)
        tile_open(&tiles[i], i + 1, owner_of(i / side, i % side));
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double begin = now();

    factorise();
    OK(starpu_mpi_barrier(MPI_COMM_WORLD));

    double makespan = now() - begin;

    for (int i = 0; i < side * side; i++)
        tile_close(&tiles[i]);
    free(tiles);
    starpu_idle_hook_deregister(hook);
    return finish(makespan);
}
