/* Prints the options table as doc/options.md or, given `roff`, for ramify(1). Not installed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/options.h"

static void print_markdown(void)
{
    puts("<!-- Generated from src/util/options.c by `make update-manual`. -->\n"
         "# Options\n"
         "\n"
         "Options are environment variables, read at start-up. A bad value stops the job, and an\n"
         "empty one means the default. An unknown `RAMIFY_*` name draws a warning, unless it\n"
         "describes the installation, as `RAMIFY_ROOT` and `RAMIFY_DIR` do. Ranks may differ.\n"
         "`ramify info` shows the values in force. Open MPI passes a variable to other hosts only\n"
         "when asked: `mpirun -x RAMIFY_TREE=chain ...`.\n"
         "\n"
         "| Variable | Default | Takes | Effect |\n"
         "|---|---|---|---|");
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++)
        printf("| `%s` | `%s` | %s | %s |\n", spec->name, spec->fallback, spec->type->accepted,
               spec->help);
    puts("\n"
         "## Spellings\n"
         "\n"
         "Surrounding spaces do not matter, and case matters only in a rate. A number may have a\n"
         "decimal point and an exponent, as in `1.5e-6s`. For `off` and `none`, `no` also works.\n"
         "\n"
         "| Kind | Spellings |\n"
         "|---|---|\n"
         "| Size | `K`, `M`, `G` or `T`, alone or followed by `B`, `i` or `iB`. All are powers of "
         "1024. |\n"
         "| Time | `ns`, `us`, `\u00b5s`, `ms`, `s`, `min` or `m`, `h` and `d`, and longer forms "
         "such "
         "as `usec`, `sec` and `hours` |\n"
         "| Rate in bits | `100Gbit/s`, `100gbit`, `100Gb/s` or `100Gbps`. Prefixes are powers of "
         "1000, or with an `i` of 1024. |\n"
         "| Rate in bytes | `12.5GB/s`, `12.5GB/S`, `12.5GBps` or `12.5 Gbyte/s` |\n"
         "\n"
         "`100G`, `100gb/s` and `100GBPS` may mean bits or bytes, so they are refused, with both\n"
         "meanings. So is a latency without a unit.");
}

static void print_roff(void)
{
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++)
        printf(".TP\n.BR %s \" (default: %s)\"\n%s\nTakes %s.\n", spec->name, spec->fallback,
               spec->help, spec->type->accepted);
}

int main(int argc, char *argv[])
{
    if (argc > 1 && strcmp(argv[1], "roff") == 0)
        print_roff();
    else
        print_markdown();
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
