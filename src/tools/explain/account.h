/* A forecast in words, on standard output. */
#ifndef RAMIFY_TOOLS_EXPLAIN_ACCOUNT_H
#define RAMIFY_TOOLS_EXPLAIN_ACCOUNT_H

#include "tools/explain/forecast.h"
#include "util/options.h"

/* Hosts must be numbered from 0 in the order of their ranks. */
void account_print(const struct forecast *forecast, const struct options *options);

#endif
