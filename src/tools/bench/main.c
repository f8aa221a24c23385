/* The program behind `ramify bench`, which keeps MPI and StarPU out of the command itself. */
#include <stdlib.h>

#include "tools/bench/backend.h"
#include "tools/bench/crowding.h"
#include "tools/bench/help.h"
#include "tools/bench/job.h"
#include "tools/bench/link_variables.h"
#include "tools/bench/mode.h"
#include "tools/bench/plot.h"
#include "tools/bench/sweep.h"
#include "tools/command.h"
#include "util/log.h"

static int measure(const struct settings *settings)
{
    bool plots = job.rank == 0 && settings->plot != NULL;
    FILE *plot = plots ? plot_open(settings) : NULL;
    int count;

    if (job_largest(plots && plot == NULL) > 0)
        return EXIT_FAILURE;
    if (!(settings->given & FLAG(SPIN)))
        crowding_detect();

    struct result *results = sweep_run(settings, &count);
    bool written = !plots || plot_write(plot, settings, results, count);

    if (settings->mode->shows_bandwidth && !(settings->given & FLAG(CSV)))
        link_variables_print(results, count);
    free(results);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char *argv[])
{
    static struct settings settings;
    bool valid = settings_read(argc, argv, &settings);
    int status = EXIT_SUCCESS;

    if (valid && (settings.given & FLAG(HELP))) {
        help_print();
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (valid && (settings.mode->flags & FLAG(LAYER)))
        status = backend_select(settings.layer, argv);
    if (status != EXIT_SUCCESS)
        return status;
    job_start(); /* even to refuse, so that only one rank says why */
    if (valid && settings_suit_ranks(&settings, job.ranks)) {
        status = measure(&settings);
    } else {
        if (job.rank == 0)
            log_error("%s; try 'ramify bench --help'", settings.problem);
        status = EXIT_USAGE;
    }
    job_stop();
    return status;
}
