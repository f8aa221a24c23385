/* Prints doc/options.md from the options table. Not installed. */
#include <stdio.h>
#include <stdlib.h>

#include "util/options.h"

int main(void)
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
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
