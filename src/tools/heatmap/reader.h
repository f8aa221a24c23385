/* From what RAMIFY_LINK_STATS printed to a job's traffic, if every number can be trusted. */
#ifndef RAMIFY_TOOLS_HEATMAP_READER_H
#define RAMIFY_TOOLS_HEATMAP_READER_H

#include "tools/heatmap/traffic.h"

/* Otherwise a job's number, from 1. */
enum {
    THE_ONLY_JOB = 0,
    ALL_JOBS = -1,
};

/* The files count as one log, and "-" is standard input. Skips all other text, and adds up a job's
 * restarts. Logs why it fails, and then returns NULL. Release the result with free(). */
struct traffic *read_traffic(char *const paths[], int count, int job);

#endif
