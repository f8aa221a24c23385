/* What the user left to the defaults gives way to a time budget: first rounds, then large sizes. */
#include "tools/bench/sweep.h"

#include <stdlib.h>

#include "link/mpi_check.h"
#include "tools/bench/job.h"
#include "tools/bench/mode.h"
#include "util/memory.h"
#include "util/quantity.h"

/* In seconds. The budget leaves room within a minute for starting and for a last round. */
static const double budget = 40, progress_interval = 5, synchronisation_interval = 1;

struct sweep {
    const struct settings *settings;
    struct trial trial;
    struct result *results;
    int result_count;
    int done; /* sizes of all variants, measured or left out */
    double last_progress, last_synchronisation;
    double round_seconds; /* that the latest round took, with its preparation and checks */
};

static bool rank_0_finds(bool condition)
{
    CHECK_MPI(MPI_Bcast(&condition, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD));
    return condition;
}

static void show_progress(struct sweep *sweep)
{
    const struct settings *settings = sweep->settings;

    if (job.rank != 0 || job_now() < sweep->last_progress + progress_interval)
        return;
    sweep->last_progress = job_now();
    fprintf(stderr, "ramify: measuring row %d of %d, %.0f s in\n", sweep->done + 1,
            settings->variant_count * settings->sizes.count, sweep->last_progress);
}

static double run_round(struct sweep *sweep)
{
    show_progress(sweep);
    if (rank_0_finds(job_now() > sweep->last_synchronisation + synchronisation_interval)) {
        job_synchronise();
        sweep->last_synchronisation = job_now();
    }
    trial_begin_round(&sweep->trial);

    double start = job_now(), figure = sweep->settings->mode->round(&sweep->trial);

    sweep->round_seconds = job_now() - start;
    return figure;
}

static void measure_size(struct sweep *sweep, double deadline)
{
    const struct settings *settings = sweep->settings;
    double *samples = allocate_zeroed((size_t)settings->repeat, sizeof(*samples));
    int count = 0;

    for (int round = 0; round < settings->warmup; round++)
        run_round(sweep);
    do
        samples[count++] = run_round(sweep);
    while (count < settings->repeat && ((settings->given & FLAG(REPEAT)) ||
                                        rank_0_finds(job_now() + sweep->round_seconds < deadline)));
    trial_release_buffers(&sweep->trial);

    struct result *result = &sweep->results[sweep->result_count++];

    *result = (struct result){ sweep->trial.variant, sweep->trial.size, summarise(samples, count) };
    if (job.rank == 0)
        report_row(settings, result);
    free(samples);
}

/* At worst, a round's time grows as its size does. */
static bool must_leave_out(const struct sweep *sweep, size_t size, double deadline)
{
    const struct settings *settings = sweep->settings;
    double round = sweep->round_seconds * (double)size / (double)sweep->trial.size;
    char text[BYTES_TEXT_SIZE];

    if ((settings->given & (FLAG(SIZES) | FLAG(REPEAT))) ||
        rank_0_finds(job_now() + (settings->warmup + 1) * round < deadline))
        return false;
    format_bytes(size, text);
    if (job.rank == 0)
        fprintf(stderr, "ramify: leaving out '%s' from size %s on, for time; --sizes overrides\n",
                settings->mode->variants[sweep->trial.variant], text);
    return true;
}

/* The end of the first of so many equal shares of the time that is left. */
static double share_until(double deadline, int shares)
{
    double now = job_now();

    return now + (deadline - now) / shares;
}

static void measure_variant(struct sweep *sweep, double deadline)
{
    const struct mode *mode = sweep->settings->mode;
    const struct sizes *sizes = &sweep->settings->sizes;

    if (mode->configure != NULL)
        mode->configure(sweep->trial.variant);
    if (sweep->trial.layer != NULL)
        sweep->trial.layer->start();
    for (int i = 0; i < sizes->count; i++, sweep->done++) {
        if (i > 0 && must_leave_out(sweep, sizes->bytes[i], deadline))
            break;
        sweep->trial.size = sizes->bytes[i];
        measure_size(sweep, share_until(deadline, sizes->count - i));
    }
    if (sweep->trial.layer != NULL)
        sweep->trial.layer->stop();
    if (mode->conclude != NULL)
        mode->conclude(sweep->trial.variant);
}

struct result *sweep_run(const struct settings *settings, int *count)
{
    int *line = line_up(job.ranks, settings->order, (uint64_t)settings->seed);
    struct sweep sweep = {
        .settings = settings,
        .trial = { .settings = settings, .line = line, .seed = (uint64_t)settings->seed },
        .results = allocate_zeroed((size_t)settings->variant_count * (size_t)settings->sizes.count,
                                   sizeof(struct result)),
    };

    if (settings->mode->flags & FLAG(LAYER))
        sweep.trial.layer = settings->layer == LAYER_ENGINE ? &engine_layer : &starpu_layer;
    if (settings->mode->flags & FLAG(PATTERN))
        sweep.trial.peers = peers_of(job.rank, line, job.ranks, settings->pattern);
    if (job.rank == 0)
        report_heading(settings);
    for (int i = 0; i < settings->variant_count; i++) {
        sweep.trial.variant = settings->variants[i];
        sweep.done = i * settings->sizes.count;
        measure_variant(&sweep, share_until(budget, settings->variant_count - i));
    }
    free(line);
    *count = sweep.result_count;
    return sweep.results;
}
