/* The file that takes a run's standard output and error. */
#ifndef RAMIFY_TOOLS_COMPARE_OUTPUT_H
#define RAMIFY_TOOLS_COMPARE_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "tools/compare/side.h"

struct output {
    char path[PATH_MAX];
    FILE *file;
    bool is_kept;
};

/* In the folder, where it replaces nothing, or a temporary one if that is NULL. Logs why it fails.
 */
bool output_open(struct output *output, const char *folder, enum side side, int run);

/* Show its last lines on standard error, and keep it, since it has the cause of a failure. */
void output_show_end(struct output *output);

void output_close(struct output *output);

#endif
