/* Task graphs through starpu_mpi_task_insert(), with priorities that favour the critical path. */
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "tools/bench/tiles.h"

enum {
    CHOLESKY,
    GEMM
};

enum {
    USUAL_SIDE = 8,
    MAX_SIDE = 1000,
    MAX_MATRICES = 3
};

static const char *objection(const struct settings *settings, int variant)
{
    (void)variant;
    if (settings->layer == LAYER_ENGINE)
        return "tasks need --layer starpu or stock";
    return settings->count > MAX_SIDE ? "--count is at most 1000 tiles a side" : NULL;
}

static void insert_cholesky(struct matrix *a, int side, double seconds)
{
    for (int k = 0; k < side; k++) {
        int base = 3 * side - k;

        tile_update(matrix_tile(a, k, k), NULL, NULL, base - 2 * k, seconds);
        for (int i = k + 1; i < side; i++)
            tile_update(matrix_tile(a, i, k), matrix_tile(a, k, k), NULL, base - k - i, seconds);
        for (int j = k + 1; j < side; j++)
            for (int i = j; i < side; i++)
                tile_update(matrix_tile(a, i, j), matrix_tile(a, i, k),
                            i != j ? matrix_tile(a, j, k) : NULL, base - j - i, seconds);
    }
}

static void insert_gemm(struct matrix *c, struct matrix *a, struct matrix *b, int side,
                        double seconds)
{
    for (int k = 0; k < side; k++)
        for (int i = 0; i < side; i++)
            for (int j = 0; j < side; j++)
                tile_update(matrix_tile(c, i, j), matrix_tile(a, i, k), matrix_tile(b, k, j),
                            side - k, seconds);
}

static double run_round(struct trial *trial)
{
    int side = trial_count(trial, USUAL_SIDE, 1), count = trial->variant == GEMM ? MAX_MATRICES : 1;
    struct matrix *matrices[MAX_MATRICES] = { NULL };

    for (int i = 0; i < count; i++)
        matrices[i] = matrix_create(trial, side, i);
    workers_run();

    double start = job_start_together();

    if (trial->variant == GEMM)
        insert_gemm(matrices[0], matrices[1], matrices[2], side, trial->settings->time);
    else
        insert_cholesky(matrices[0], side, trial->settings->time);
    tiles_wait_for_tasks();

    double end = job_largest(job_now());

    for (int i = 0; i < count; i++)
        matrix_check_and_free(matrices[i]);
    workers_pause();
    return end - start;
}

const struct mode graph_mode = {
    .name = "graph",
    .measure = "makespan of a task graph, by the size of a tile",
    .variants = (const char *const[]){ [CHOLESKY] = "cholesky", [GEMM] = "gemm", NULL },
    .flags = SWEEP_FLAGS | FLAG(COUNT) | FLAG(TIME),
    .count_help = "tiles on a side of the matrix",
    .time_help = "each task",
    .min_ranks = 1,
    .sizes = "32K:512K",
    .time = 1e-3,
    .repeat = 3,
    .objection = objection,
    .round = run_round,
};
