/*
 * Conjugate gradients on a sparse matrix whose rows are spread over the ranks. The product needs
 * some entries of the vector that other ranks own. A persistent pattern brings these ghosts while
 * the rank multiplies with its own entries. The result is checked against a serial solve.
 *
 *   mpicc conjugate_gradients.c -o conjugate_gradients $(pkg-config --cflags --libs ramify) -lm
 *   mpirun -np 6 ./conjugate_gradients
 */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <ramify.h>

enum {
    SIDE = 48, /* of a grid, with one unknown at each point */
    ORDER = SIDE * SIDE,
    MOST_IN_ROW = 5,
    MOST_ITERATIONS = 1000,
};

static const double tolerance = 1e-10;

/* Compressed rows. */
struct matrix {
    size_t starts[ORDER + 1];
    size_t columns[ORDER * MOST_IN_ROW];
    double values[ORDER * MOST_IN_ROW];
};

/* The rows from `first` on. Columns count in the owned entries, or in the ghosts. */
struct system {
    MPI_Comm comm;
    size_t first, rows;
    struct matrix own, other;
    ramify_pattern *halo; /* NULL in the serial solve */
    double ghosts[ORDER];
};

static void check(ramify_status status)
{
    if (status != RAMIFY_OK) /* the cause is on standard error */
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static size_t first_row(int rank, int ranks)
{
    return (size_t)rank * ORDER / (size_t)ranks;
}

static int owner_of(size_t row, int ranks)
{
    return (int)(((row + 1) * (size_t)ranks - 1) / ORDER);
}

/* The five-point Laplacian. Returns how many entries the row has. */
static int make_row(size_t row, size_t columns[MOST_IN_ROW], double values[MOST_IN_ROW])
{
    const bool exists[] = { true, row % SIDE > 0, row % SIDE < SIDE - 1, row >= SIDE,
                            row < ORDER - SIDE };
    const size_t candidates[] = { row, row - 1, row + 1, row - SIDE, row + SIDE };
    int count = 0;

    for (int i = 0; i < MOST_IN_ROW; i++)
        if (exists[i]) {
            columns[count] = candidates[i];
            values[count++] = i == 0 ? 4 : -1;
        }
    return count;
}

static void append(struct matrix *matrix, size_t row, size_t column, double value)
{
    matrix->columns[matrix->starts[row + 1]] = column;
    matrix->values[matrix->starts[row + 1]++] = value;
}

/* A column of another rank's becomes a ghost when it is first met. Returns how many there are. */
static size_t assemble(struct system *system, int ranks, ramify_ghost ghosts[ORDER])
{
    size_t places[ORDER] = { 0 }, ghost_count = 0; /* each place plus one, by column */

    for (size_t row = 0; row < system->rows; row++) {
        size_t columns[MOST_IN_ROW];
        double values[MOST_IN_ROW];

        system->own.starts[row + 1] = system->own.starts[row];
        system->other.starts[row + 1] = system->other.starts[row];
        for (int i = 0, count = make_row(system->first + row, columns, values); i < count; i++) {
            size_t column = columns[i];
            int owner = owner_of(column, ranks);

            if (column >= system->first && column < system->first + system->rows) {
                append(&system->own, row, column - system->first, values[i]);
                continue;
            }
            if (places[column] == 0) {
                ghosts[ghost_count] =
                    (ramify_ghost){ owner, column - first_row(owner, ranks), ghost_count };
                places[column] = ++ghost_count;
            }
            append(&system->other, row, places[column] - 1, values[i]);
        }
    }
    return ghost_count;
}

static void add_product(double y[], const struct matrix *matrix, size_t rows, const double x[])
{
    for (size_t row = 0; row < rows; row++)
        for (size_t i = matrix->starts[row]; i < matrix->starts[row + 1]; i++)
            y[row] += matrix->values[i] * x[matrix->columns[i]];
}

/* y = A x. The ghosts travel during the first product. */
static void multiply(struct system *system, const double x[], double y[])
{
    if (system->halo != NULL)
        check(ramify_pattern_start(system->halo, x, system->ghosts));
    for (size_t row = 0; row < system->rows; row++)
        y[row] = 0;
    add_product(y, &system->own, system->rows, x);
    if (system->halo != NULL)
        check(ramify_pattern_wait(system->halo));
    add_product(y, &system->other, system->rows, system->ghosts);
}

static double dot(const struct system *system, const double x[], const double y[])
{
    double sum = 0;

    for (size_t row = 0; row < system->rows; row++)
        sum += x[row] * y[row];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, system->comm);
    return sum;
}

/* Returns the number of iterations. */
static int solve(struct system *system, double x[])
{
    static double residual[ORDER], direction[ORDER], product[ORDER];
    int iterations = 0;

    for (size_t row = 0; row < system->rows; row++) {
        x[row] = 0;
        residual[row] = direction[row] = 1 + sin((double)(system->first + row));
    }
    for (double norm = dot(system, residual, residual), enough = norm * tolerance * tolerance;
         norm > enough && iterations < MOST_ITERATIONS; iterations++) {
        multiply(system, direction, product);

        double step = norm / dot(system, direction, product), former = norm;

        for (size_t row = 0; row < system->rows; row++) {
            x[row] += step * direction[row];
            residual[row] -= step * product[row];
        }
        norm = dot(system, residual, residual);
        for (size_t row = 0; row < system->rows; row++)
            direction[row] = residual[row] + norm / former * direction[row];
    }
    return iterations;
}

int main(int argc, char *argv[])
{
    static struct system part, whole;
    static ramify_ghost ghosts[ORDER];
    static double x[ORDER], serial_x[ORDER];
    ramify_context *context;
    int provided, rank, ranks;

    /* Plain MPI_Init() works too, but Ramify then has no thread that advances the halo meanwhile.
     */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(ramify_init(MPI_COMM_WORLD, &context));

    part.comm = MPI_COMM_WORLD;
    part.first = first_row(rank, ranks);
    part.rows = first_row(rank + 1, ranks) - part.first;

    size_t ghost_count = assemble(&part, ranks, ghosts);

    check(ramify_pattern_create(context, sizeof(double), part.rows, ghost_count, ghosts,
                                ghost_count, &part.halo));

    int iterations = solve(&part, x);

    ramify_pattern_free(part.halo);
    check(ramify_finalize(context));

    whole.comm = MPI_COMM_SELF;
    whole.rows = ORDER;
    assemble(&whole, 1, ghosts);

    bool is_right = solve(&whole, serial_x) < MOST_ITERATIONS;

    for (size_t row = 0; row < part.rows; row++)
        is_right &=
            fabs(x[row] - serial_x[part.first + row]) <= 1e-7 * fabs(serial_x[part.first + row]);
    printf("rank %d: after %d iterations with %zu ghosts, its part of the solution is %s\n", rank,
           iterations, ghost_count, is_right ? "right" : "WRONG");
    MPI_Finalize();
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
