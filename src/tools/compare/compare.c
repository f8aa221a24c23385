/* `ramify compare`: its command line, and the order of its runs. */
#include <sys/wait.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/compare/child.h"
#include "tools/compare/output.h"
#include "tools/compare/view.h"
#include "tools/flags.h"
#include "util/log.h"
#include "util/options.h"

enum {
    USUAL_RUNS = 5
};

struct comparison {
    char *const *command;
    const char *folder;
    int runs;

    int run; /* from 1 */
    enum side side;
    struct results results;
    int interruption;
};

static void print_help(void)
{
    puts("Usage: ramify compare [--runs N] [--output FOLDER] [--] COMMAND [ARG...]\n"
         "\n"
         "Run a job on the stock backend and on Ramify in turn, and say which is faster:\n"
         "\n"
         "  ramify compare -- mpirun -np 8 ./app\n"
         "  ramify compare -- mpirun -np 8 ramify bench multicast\n"
         "\n"
         "COMMAND runs as it is, and needs no 'ramify run'. A job's time is that of the whole\n"
         "command. For 'ramify bench', each row is compared.\n"
         "\n"
         "Flags:\n"
         "  --runs N         runs on each backend (5); a verdict needs 3\n"
         "  --output FOLDER  keep each run's output there; otherwise only a failure's is kept");
}

/* On a terminal, it replaces the line that was there. */
static void print_run(const struct comparison *comparison, const char *state)
{
    fprintf(stderr, "%sramify: run %d of %d on %s: %s", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            comparison->run, comparison->runs, side_name(comparison->side), state);
}

static void tick(const void *comparison, double seconds)
{
    char state[NAME_SIZE];

    if (!isatty(STDERR_FILENO))
        return;
    snprintf(state, sizeof(state), "%.0f s so far ", seconds);
    print_run(comparison, state);
}

static struct child_end run_and_show_progress(const struct comparison *comparison, int output)
{
    print_run(comparison, "");

    struct child_end end = child_run(
        &(struct child){ comparison->command, comparison->side, output, tick, comparison });

    if (isatty(STDERR_FILENO))
        print_run(comparison, "");
    fprintf(stderr, "%s\n",
            end.interruption != 0 ? "interrupted"
            : end.status != 0     ? "failed"
                                  : view_seconds(end.seconds).text);
    return end;
}

static void explain_failure(const struct comparison *comparison, int status)
{
    const char *side = side_name(comparison->side);
    const char *remark = comparison->side == SIDE_RAMIFY ? ", though it succeeded on stock" : "";

    if (WIFSIGNALED(status))
        log_error("the job was ended by signal %d (%s) on %s%s", WTERMSIG(status),
                  strsignal(WTERMSIG(status)), side, remark);
    else
        log_error("the job failed with status %d on %s%s", WEXITSTATUS(status), side, remark);
}

static bool take_run(struct comparison *comparison, struct child_end end, FILE *output)
{
    if (end.status != 0) {
        explain_failure(comparison, end.status);
        return false;
    }
    rewind(output);

    bool was_on_ramify = results_add(&comparison->results, comparison->side, end.seconds, output);

    if (was_on_ramify == (comparison->side == SIDE_RAMIFY))
        return true;
    if (was_on_ramify)
        log_error("the job cannot run on stock: its program is linked with Ramify, or its StarPU "
                  "has Ramify enabled");
    else
        log_error("the job printed none of Ramify's statistics, so there is nothing to compare: it "
                  "does not use the shared StarPU-MPI, never calls starpu_mpi_shutdown, or sends "
                  "its output elsewhere");
    return false;
}

static bool run_once(struct comparison *comparison)
{
    struct output output;

    if (!output_open(&output, comparison->folder, comparison->side, comparison->run))
        return false;

    struct child_end end = run_and_show_progress(comparison, fileno(output.file));
    bool succeeded = end.interruption == 0 && take_run(comparison, end, output.file);

    comparison->interruption = end.interruption;
    if (!succeeded)
        output_show_end(&output);
    output_close(&output);
    return succeeded;
}

/* The machine's speed drifts, and both backends must feel that alike. */
static bool alternate(struct comparison *comparison)
{
    for (comparison->run = 1; comparison->run <= comparison->runs; comparison->run++)
        for (comparison->side = 0; comparison->side < SIDES; comparison->side++)
            if (!run_once(comparison))
                return false;
    return true;
}

static int compare(struct comparison *comparison)
{
    struct options options;

    options_warn_of_unknown();
    if (!options_read(&options))
        return EXIT_USAGE;
    if (!child_prepare())
        return EXIT_FAILURE;

    bool is_complete = alternate(comparison);
    bool has_partial_result = comparison->interruption != 0 && comparison->run > 1;

    if (has_partial_result)
        log_note("these figures are of the runs before the interruption");
    if (is_complete || has_partial_result) {
        fputc('\n', stderr);
        view_print(stdout, &comparison->results);
    }
    results_destroy(&comparison->results);
    if (comparison->interruption != 0)
        child_pass_on(comparison->interruption);
    return is_complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_compare(int argc, char *argv[])
{
    static const struct option flags[] = {
        { "runs", required_argument, NULL, 'r' },
        { "output", required_argument, NULL, 'o' },
        { "help", no_argument, NULL, 'h' },
        { NULL, 0, NULL, 0 },
    };
    struct comparison comparison = { .runs = USUAL_RUNS };

    optind = 0;
    for (int code; (code = flags_next_before_command(argc, argv, flags)) != FLAGS_END;) {
        if (code == FLAGS_REFUSED)
            return EXIT_USAGE;
        if (code == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (code == 'o')
            comparison.folder = optarg;
        else if (!parse_integer(optarg, 1, MOST_RUNS, &comparison.runs))
            return flags_refuse(argv[0], "--runs cannot be '%.100s': it takes 1 to %d", optarg,
                                MOST_RUNS);
    }
    if (optind == argc)
        return flags_refuse(argv[0], "'compare' needs a command, such as mpirun -np 8 ./app");
    comparison.command = argv + optind;
    return compare(&comparison);
}
