/*
 * Which job each rank's list of links belongs to. A job prints a report at each shutdown, and a
 * report has one list from each rank. The lists may come in any order, and from several files.
 */
#ifndef RAMIFY_TOOLS_HEATMAP_JOBS_H
#define RAMIFY_TOOLS_HEATMAP_JOBS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/hash.h"
#include "util/quantity.h"

struct place {
    const char *file; /* NULL for no place */
    size_t line;
};

/* Format 1 names neither its job nor its start, which are then 0. */
struct report_key {
    uint64_t job, start, ranks;
};

struct job_report {
    struct report_key key; /* in format 1, `start` counts the reports of that size */
    int job_number;        /* from 1, in the order of their first lines */
    uint64_t lists;
    struct place place;

    /* For the reader. In format 1, a rank's counters also hold what it sent to ranks outside the
     * job, and only the summary says how much that is. */
    uint64_t unlisted_bytes;
    struct rounded outside_bytes;
    char *doubt; /* about the first list that fell short */

    UT_hash_handle hh;
};

/* Empty when zero. */
struct jobs {
    int count;
    struct job_report *reports; /* in the order of their first lines */
    struct occurrence *occurrences;
};

void jobs_destroy(struct jobs *jobs);

/* The report that a list belongs to, or NULL if the rank has had its list there already. */
struct job_report *jobs_add_list(struct jobs *jobs, struct report_key key, uint64_t rank,
                                 struct place place);

/* The lowest rank that has no list in a report which lacks one. */
uint64_t jobs_missing_rank(const struct jobs *jobs, const struct job_report *report);

#endif
