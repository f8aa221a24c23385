/* `ramify heatmap`: its command line. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "tools/command.h"
#include "tools/flags.h"
#include "tools/heatmap/reader.h"
#include "tools/heatmap/script.h"
#include "util/quantity.h"

static void print_help(void)
{
    puts("Usage: ramify heatmap [--format png|svg|pdf] [--job NUMBER|all] LOG...\n"
         "\n"
         "Print a gnuplot script that draws the bytes on each link beside the logical transfers.\n"
         "LOG holds the standard error of a job; - is standard input. Several files, such as one\n"
         "for each rank, count as one log. If that holds several jobs, --job chooses one, from 1,\n"
         "or adds them all up.\n"
         "\n"
         "  RAMIFY_LINK_STATS=1 mpirun -np 8 ramify run ./app 2>job.log\n"
         "  ramify heatmap job.log | gnuplot >links.png");
}

static const char *terminal_for(const char *format)
{
    static const struct {
        const char *format, *terminal;
    } terminals[] = {
        { "png", "pngcairo size 1200,560 noenhanced" },
        { "svg", "svg size 1200,560 noenhanced background 'white'" },
        { "pdf", "pdfcairo size 12in,5.6in noenhanced font ',16'" },
    };

    for (size_t i = 0; i < sizeof(terminals) / sizeof(terminals[0]); i++)
        if (strcasecmp(format, terminals[i].format) == 0)
            return terminals[i].terminal;
    return NULL;
}

static int draw(char *const paths[], int count, int job, const char *terminal)
{
    struct traffic *traffic = read_traffic(paths, count, job);

    if (traffic == NULL)
        return EXIT_FAILURE;
    script_print(traffic, terminal);
    free(traffic);
    return EXIT_SUCCESS;
}

int command_heatmap(int argc, char *argv[])
{
    static const struct option flags[] = {
        { "format", required_argument, NULL, 'f' },
        { "job", required_argument, NULL, 'j' },
        { "help", no_argument, NULL, 'h' },
        { NULL, 0, NULL, 0 },
    };
    const char *format = "png";
    int job = THE_ONLY_JOB;

    optind = 0;
    for (int code; (code = flags_next(argc, argv, flags)) != FLAGS_END;) {
        if (code == FLAGS_REFUSED)
            return EXIT_USAGE;
        if (code == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (code == 'f')
            format = optarg;
        else if (strcasecmp(optarg, "all") == 0)
            job = ALL_JOBS;
        else if (!parse_integer(optarg, 1, INT_MAX, &job))
            return flags_refuse(
                argv[0], "--job cannot be '%.100s': it takes a number from 1, or all", optarg);
    }
    if (terminal_for(format) == NULL)
        return flags_refuse(argv[0], "--format cannot be '%.100s': it takes png, svg or pdf",
                            format);
    if (optind == argc)
        return flags_refuse(argv[0], "'heatmap' needs a job's log");
    return draw(argv + optind, argc - optind, job, terminal_for(format));
}
