/* A forecast as a Graphviz graph. */
#ifndef RAMIFY_TOOLS_EXPLAIN_GRAPH_H
#define RAMIFY_TOOLS_EXPLAIN_GRAPH_H

#include <stdio.h>

#include "tools/explain/forecast.h"

/* Each host's ranks must be consecutive. */
void graph_write(FILE *file, const struct forecast *forecast);

#endif
