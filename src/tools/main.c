/* The `ramify` command line. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ramify_config.h"
#include "tools/command.h"
#include "util/log.h"
#include "util/options.h"

enum {
    GO_ON = -1
};

static void print_help(void)
{
    puts("Usage: ramify run [--] PROGRAM [ARG...]\n"
         "       ramify info\n"
         "       ramify compare [--runs N] [--output FOLDER] [--] COMMAND [ARG...]\n"
         "       ramify explain --size SIZE --recipients N [--hosts HOSTS] [--dot FILE]\n"
         "       ramify heatmap [--format FORMAT] [--job NUMBER] LOG...\n"
         "       ramify bench MODE [VARIANT...] [FLAG...]\n"
         "       ramify enable [--dry-run] [--undo] STARPU_SOURCE_DIR\n"
         "       ramify --help | --version\n"
         "\n"
         "Run unmodified StarPU-MPI programs with multicast trees:\n"
         "\n"
         "  mpirun -np 8 ramify run ./app\n"
         "\n"
         "Commands:\n"
         "  run      Run PROGRAM on Ramify. Arguments, exit status and signals pass through.\n"
         "  info     Show versions, what Ramify was built against, and every option's value.\n"
         "  compare  Run a job on the stock backend and on Ramify, and say which is faster.\n"
         "  explain  Show the schedule that a multicast would take, and its predicted time.\n"
         "  heatmap  Draw the bytes on each link of a job, through gnuplot.\n"
         "  bench    Measure Ramify or the stock backend, under mpirun.\n"
         "  enable   Give a StarPU source tree the configure flag --enable-ramify.\n"
         "The last five have a --help of their own.\n"
         "\n"
         "Options, read from the environment:");
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++)
        printf("  %s (default: %s)\n      %s\n      Takes %s.\n", spec->name, spec->fallback,
               spec->help, spec->type->accepted);
}

static int refuse(const char *problem, const char *word)
{
    if (word != NULL)
        log_error("%s '%s'; try 'ramify --help'", problem, word);
    else
        log_error("%s; try 'ramify --help'", problem);
    return EXIT_USAGE;
}

/* Every flag ends the command. Returns its status, or GO_ON with `optind` at the first word. */
static int read_flags(int argc, char *argv[])
{
    static const struct option flags[] = {
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'V' },
        { NULL, 0, NULL, 0 },
    };
    const char *word = argv[1];

    opterr = 0;
    optind = 0;
    switch (getopt_long(argc, argv, "+hV", flags, NULL)) {
    case -1:
        return GO_ON;
    case 'h':
        print_help();
        return EXIT_SUCCESS;
    case 'V':
        puts("ramify " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    default:
        return refuse("unknown flag", word);
    }
}

static int dispatch(int argc, char *argv[])
{
    int status = read_flags(argc, argv);

    if (status != GO_ON)
        return status;
    if (optind == argc)
        return refuse("no command given", NULL);
    argc -= optind;
    argv += optind;
    if (strcmp(argv[0], "compare") == 0)
        return command_compare(argc, argv);
    if (strcmp(argv[0], "explain") == 0)
        return command_explain(argc, argv);
    if (strcmp(argv[0], "heatmap") == 0)
        return command_heatmap(argc, argv);
    if (strcmp(argv[0], "bench") == 0)
        return command_bench(argv);
    if (strcmp(argv[0], "enable") == 0)
        return command_enable(argv);

    bool run = strcmp(argv[0], "run") == 0;

    if (!run && strcmp(argv[0], "info") != 0)
        return refuse("unknown command", argv[0]);
    status = read_flags(argc, argv);
    if (status != GO_ON)
        return status;
    if (run)
        return optind < argc ? command_run(argv + optind) : refuse("'run' needs a program", NULL);
    return optind < argc ? refuse("unexpected argument", argv[optind]) : command_info();
}

int main(int argc, char *argv[])
{
    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_error("cannot write the output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
