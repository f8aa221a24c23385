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
         "Options are environment variables, read at start-up. Case and surrounding spaces do not\n"
         "matter, an empty value means the default, and size suffixes are powers of 1024. A bad\n"
         "value stops the job; an unknown `RAMIFY_*` name draws a warning. Ranks may differ.\n"
         "`ramify info` shows the values in force. Open MPI passes a variable to other hosts only\n"
         "when asked: `mpirun -x RAMIFY_TREE=chain ...`.\n"
         "\n"
         "| Variable | Default | Takes | Effect |\n"
         "|---|---|---|---|");
    for (const struct option_spec *spec = option_specs; spec->name != NULL; spec++)
        printf("| `%s` | `%s` | %s | %s |\n", spec->name, spec->fallback, spec->type->accepted,
               spec->help);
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
