/*
 * halo TURNS forward|reverse BYTES NEIGHBOURS STRIDE ROUNDS METHOD...: microseconds for one
 * exchange by each method. The methods take turns, and each turn is a line. A figure is the median
 * of some batches of ROUNDS.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halo.h"

enum {
    BATCHES = 3,      /* in a turn, after one that warms up */
    FIRST_METHOD = 7, /* among the arguments */
};

static int ranks, taken;
static long round_number;

void halo_require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "halo: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void *halo_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    halo_require(memory != NULL, "out of memory");
    return memory;
}

static double mark_of(int rank)
{
    return (double)(round_number * ranks + rank);
}

void halo_take(const struct halo *halo, int source, const double *values, size_t length)
{
    halo_require(length == halo->count * sizeof(double) && values[0] == mark_of(source) &&
                     values[halo->count - 1] == mark_of(source),
                 "wrong values have come");
    taken++;
}

/* The two ends of each message change in every round, and are checked. */
static void go_forward(const struct halo *halo, const struct method *method)
{
    for (size_t first = 0; first < halo_total(halo); first += halo->count)
        halo->owned[halo->indices[first]] = halo->owned[halo->indices[first + halo->count - 1]] =
            mark_of(halo->rank);
    taken = 0;
    method->forward(halo);
    for (int i = 0; method->reverse != NULL && i < halo->neighbours; i++)
        halo_take(halo, halo->sources[i], halo->ghosts + (size_t)i * halo->count,
                  halo->count * sizeof(double));
    halo_require(taken == halo->neighbours, "a message is missing");
}

static void go_back(const struct halo *halo, const struct method *method)
{
    for (size_t last = halo->count - 1; last < halo_total(halo); last += halo->count) {
        halo->ghosts[last] = mark_of(halo->rank);
        halo->owned[halo->indices[last]] = 1;
    }
    method->reverse(halo);
    for (int i = 0; i < halo->neighbours; i++)
        halo_require(halo->owned[halo->indices[(size_t)(i + 1) * halo->count - 1]] ==
                         1 + mark_of(halo->targets[i]),
                     "a sum is wrong");
}

static double time_batch(const struct halo *halo, const struct method *method, bool is_reverse,
                         long rounds)
{
    MPI_Barrier(MPI_COMM_WORLD);

    double start = MPI_Wtime();

    for (long round = 0; round < rounds; round++, round_number++)
        (is_reverse ? go_back : go_forward)(halo, method);

    double time = (MPI_Wtime() - start) / (double)rounds * 1e6;

    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time;
}

static const struct method *method_named(const char *name, const struct halo *halo, bool is_reverse)
{
    static const struct method *const all[] = {
        &nbx_method,      &unknown_method, &known_method,
        &startall_method, &petscsf_method, &pattern_method
    };

    for (size_t i = 0; i < sizeof(all) / sizeof(all[0]); i++)
        if (strcmp(all[i]->name, name) == 0) {
            halo_require(all[i]->reverse != NULL || (!is_reverse && halo->stride == 1),
                         "that method only goes forward, with a stride of 1");
            return all[i];
        }
    halo_require(false, "the methods are nbx, unknown, known, startall, petscsf and pattern");
    return NULL;
}

static long number_in(const char *text, long least, long most)
{
    char *end;
    long number = strtol(text, &end, 10);

    halo_require(*end == '\0' && number >= least && number <= most, "a number is out of range");
    return number;
}

static struct halo create_halo(char *argv[])
{
    struct halo halo = {
        .count = (size_t)number_in(argv[3], sizeof(double), 1 << 26) / sizeof(double),
        .neighbours =
            (int)number_in(argv[4], 1, ranks <= MOST_NEIGHBOURS ? ranks - 1 : MOST_NEIGHBOURS),
        .stride = (size_t)number_in(argv[5], 1, 64),
    };

    MPI_Comm_rank(MPI_COMM_WORLD, &halo.rank);
    for (int i = 0; i < halo.neighbours; i++) {
        int distance = 1 + i * (ranks - 1) / halo.neighbours;

        halo.targets[i] = (halo.rank + distance) % ranks;
        halo.sources[i] = (halo.rank + ranks - distance) % ranks;
    }
    halo.indices = halo_allocate(halo_total(&halo), sizeof(size_t));
    halo.owned = halo_allocate(halo_total(&halo) * halo.stride, sizeof(double));
    halo.ghosts = halo_allocate(halo_total(&halo), sizeof(double));
    for (size_t i = 0; i < halo_total(&halo); i++)
        halo.owned[halo.indices[i] = i * halo.stride] = halo.ghosts[i] = 1;
    return halo;
}

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

static double time_turn(const struct halo *halo, const struct method *method, bool is_reverse,
                        long rounds)
{
    double times[BATCHES];

    method->start(halo);
    time_batch(halo, method, is_reverse, rounds);
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = time_batch(halo, method, is_reverse, rounds);
    method->stop();
    qsort(times, BATCHES, sizeof(double), by_value);
    return times[BATCHES / 2];
}

int main(int argc, char *argv[])
{
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    halo_require(argc > FIRST_METHOD &&
                     (strcmp(argv[2], "forward") == 0 || strcmp(argv[2], "reverse") == 0),
                 "usage: halo TURNS forward|reverse BYTES NEIGHBOURS STRIDE ROUNDS METHOD...");

    struct halo halo = create_halo(argv);
    bool is_reverse = strcmp(argv[2], "reverse") == 0;
    long turns = number_in(argv[1], 1, 1000), rounds = number_in(argv[6], 1, 1000000000);

    for (long turn = 0; turn < turns; turn++)
        for (int i = FIRST_METHOD; i < argc; i++) {
            double time =
                time_turn(&halo, method_named(argv[i], &halo, is_reverse), is_reverse, rounds);

            if (halo.rank == 0)
                printf("%.3f%c", time, i + 1 < argc ? ' ' : '\n');
        }
    free(halo.indices);
    free(halo.owned);
    free(halo.ghosts);
    return MPI_Finalize();
}
