/* Stock and Ramify side by side, and the verdict. */
#ifndef RAMIFY_TOOLS_COMPARE_VIEW_H
#define RAMIFY_TOOLS_COMPARE_VIEW_H

#include "tools/compare/results.h"

struct figure {
    char text[2 * NAME_SIZE];
};

/* To three digits or more, such as 4.12 s. */
struct figure view_seconds(double seconds);

/* Each side must have had a run. */
void view_print(FILE *file, const struct results *results);

#endif
