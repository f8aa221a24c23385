/* `ramify heatmap`: its command line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/command.h"
#include "tools/flags.h"
#include "tools/heatmap/script.h"
#include "util/log.h"

static void print_help(void)
{
    puts("Usage: ramify heatmap [--format png|svg|pdf] LOG\n"
         "\n"
         "Print a gnuplot script that draws the bytes on each link beside the logical transfers.\n"
         "LOG holds the standard error of a job; - is standard input.\n"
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

static int draw(const char *path, const char *terminal)
{
    bool is_input = strcmp(path, "-") == 0;
    FILE *file = is_input ? stdin : fopen(path, "r");

    if (file == NULL) {
        log_error("cannot read %s: %s", path, strerror(errno));
        return EXIT_FAILURE;
    }

    struct traffic *traffic = traffic_read(file, is_input ? "standard input" : path);

    fclose(file);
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
        { "help", no_argument, NULL, 'h' },
        { NULL, 0, NULL, 0 },
    };
    const char *format = "png";

    optind = 0;
    for (int code; (code = flags_next(argc, argv, flags)) != FLAGS_END; format = optarg) {
        if (code == FLAGS_REFUSED)
            return EXIT_USAGE;
        if (code == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
    }
    if (terminal_for(format) == NULL)
        return flags_refuse(argv[0], "--format cannot be '%.100s': it takes png, svg or pdf",
                            format);
    if (optind == argc)
        return flags_refuse(argv[0], "'heatmap' needs a job's log");
    if (optind + 1 < argc)
        return flags_refuse(argv[0], "unexpected argument '%s'", argv[optind + 1]);
    return draw(argv[optind], terminal_for(format));
}
