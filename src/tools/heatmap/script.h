/* Traffic as a gnuplot script, on standard output. */
#ifndef RAMIFY_TOOLS_HEATMAP_SCRIPT_H
#define RAMIFY_TOOLS_HEATMAP_SCRIPT_H

#include "tools/heatmap/traffic.h"

/* `terminal` is gnuplot's, with its options. The script draws on standard output too. */
void script_print(const struct traffic *traffic, const char *terminal);

#endif
