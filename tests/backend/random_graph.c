/* ranks: 6. A seeded random task graph ends with the values that a sequential run gives. */
#include "backend/case.h"

enum {
    DATA = 24,
    TASKS = 600,
    INPUTS = 3,
    GAP = 24
};

/* Each datum is a matrix of bytes, whose columns have gaps between them on some ranks. */
struct shape {
    unsigned rows, columns;
};

static const struct shape shapes[] = { { 8, 1 },     { 500, 4 },   { 2049, 1 },
                                       { 300, 100 }, { 1001, 70 }, { 701, 400 } };

struct datum {
    starpu_data_handle_t handle;
    struct shape shape;
    int owner;
    unsigned char *bytes; /* on the owner */
    int expected;
};

static int combine(int task, const int values[INPUTS + 1])
{
    uint64_t mix = (uint64_t)task;

    for (int i = 0; i <= INPUTS; i++)
        mix = scramble(mix + (uint64_t)values[i]);
    return (int)(mix % 100000);
}

static unsigned char *column_of(void *matrix, unsigned column)
{
    return (unsigned char *)STARPU_MATRIX_GET_PTR(matrix) +
           (size_t)column * STARPU_MATRIX_GET_LD(matrix);
}

/* A value is in the first bytes, and decides all the others. */
static void write_value(void *matrix, int value)
{
    for (unsigned column = 0; column < STARPU_MATRIX_GET_NY(matrix); column++)
        fill(column_of(matrix, column), STARPU_MATRIX_GET_NX(matrix), value + (int)column);
    memcpy(column_of(matrix, 0), &value, sizeof(value));
}

static int read_value(void *matrix)
{
    int value;

    memcpy(&value, column_of(matrix, 0), sizeof(value));
    for (size_t i = sizeof(value); i < STARPU_MATRIX_GET_NX(matrix); i++)
        EXPECT(column_of(matrix, 0)[i] == pattern(value, i), "value %d: byte %zu is wrong", value,
               i);
    for (unsigned column = 1; column < STARPU_MATRIX_GET_NY(matrix); column++)
        verify(column_of(matrix, column), STARPU_MATRIX_GET_NX(matrix), value + (int)column);
    return value;
}

static void compute(void *matrices[], void *arguments)
{
    int task, values[INPUTS + 1];

    starpu_codelet_unpack_args(arguments, &task);
    for (int i = 0; i <= INPUTS; i++)
        values[i] = read_value(matrices[i]);
    write_value(matrices[0], combine(task, values));
}

static struct starpu_codelet codelet = {
    .cpu_funcs = { compute },
    .nbuffers = INPUTS + 1,
    .modes = { STARPU_RW, STARPU_R, STARPU_R, STARPU_R },
};

static void *matrix_of(const struct datum *datum)
{
    return starpu_data_get_interface_on_node(datum->handle, STARPU_MAIN_RAM);
}

static void create(struct datum *datum, int index, uint64_t *seed)
{
    struct shape shape = shapes[draw(seed, COUNT(shapes))];
    unsigned stride = shape.rows + GAP * (unsigned)draw(seed, 2);

    *datum = (struct datum){ .shape = shape, .owner = draw(seed, ranks), .expected = index };
    if (datum->owner == rank) {
        datum->bytes = allocate((size_t)stride * shape.columns);
        starpu_matrix_data_register(&datum->handle, STARPU_MAIN_RAM, (uintptr_t)datum->bytes,
                                    stride, shape.rows, shape.columns, 1);
        write_value(matrix_of(datum), index);
    } else {
        starpu_matrix_data_register(&datum->handle, -1, 0, shape.rows, shape.rows, shape.columns,
                                    1);
    }
    starpu_mpi_data_register(datum->handle, index, datum->owner);
}

/* Inputs favour the first few data, which makes for wide multicasts. */
static void insert_task(struct datum data[], int task, uint64_t *seed)
{
    int picks[INPUTS + 1] = { draw(seed, DATA) }, values[INPUTS + 1];

    for (int i = 1; i <= INPUTS; i++)
        do
            picks[i] = draw(seed, 1 + draw(seed, DATA));
        while (picks[i] == picks[0]);
    for (int i = 0; i <= INPUTS; i++)
        values[i] = data[picks[i]].expected;
    data[picks[0]].expected = combine(task, values);

    int priority = draw(seed, 7) - 3;
    int executor = draw(seed, 8) == 0 ? draw(seed, ranks) : data[picks[0]].owner;

    OK(starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_RW, data[picks[0]].handle, STARPU_R,
                              data[picks[1]].handle, STARPU_R, data[picks[2]].handle, STARPU_R,
                              data[picks[3]].handle, STARPU_VALUE, &task, sizeof(task),
                              STARPU_PRIORITY, priority, STARPU_EXECUTE_ON_NODE, executor, 0));
}

int main(int argc, char **argv)
{
    uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    struct datum data[DATA];

    start(6);
    for (int i = 0; i < DATA; i++)
        create(&data[i], i, &seed);
    for (int task = 0; task < TASKS; task++) {
        insert_task(data, task, &seed);
        if (draw(&seed, 20) == 0)
            starpu_mpi_cache_flush(MPI_COMM_WORLD, data[draw(&seed, DATA)].handle);
        if (draw(&seed, 150) == 0)
            OK(starpu_mpi_wait_for_all(MPI_COMM_WORLD));
    }
    for (int i = 0; i < DATA; i++) {
        if (data[i].owner == rank) {
            OK(starpu_data_acquire(data[i].handle, STARPU_R));

            int value = read_value(matrix_of(&data[i]));

            EXPECT(value == data[i].expected, "datum %d is %d, not %d", i, value, data[i].expected);
            starpu_data_release(data[i].handle);
        }
        starpu_data_unregister(data[i].handle);
        free(data[i].bytes);
    }
    return finish();
}
