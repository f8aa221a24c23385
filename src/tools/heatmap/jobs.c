#include "tools/heatmap/jobs.h"

#include <stdlib.h>

#include "util/memory.h"

struct occurrence_key {
    struct report_key report;
    uint64_t rank;
};

/* How many lists a rank has had under one key. Under a job's name alone, that job's number. */
struct occurrence {
    struct occurrence_key key;
    uint64_t count;
    UT_hash_handle hh;
};

static struct occurrence *find(const struct jobs *jobs, struct occurrence_key key)
{
    struct occurrence *occurrence;

    HASH_FIND(hh, jobs->occurrences, &key, sizeof(key), occurrence);
    return occurrence;
}

static uint64_t *count_of(struct jobs *jobs, struct occurrence_key key)
{
    struct occurrence *occurrence = find(jobs, key);

    if (occurrence == NULL) {
        occurrence = allocate_zeroed(1, sizeof(*occurrence));
        occurrence->key = key;
        HASH_ADD(hh, jobs->occurrences, key, sizeof(key), occurrence);
    }
    return &occurrence->count;
}

/* Format 1 cannot tell a restart from another job, so there each report counts as a job. */
static int number_job(struct jobs *jobs, uint64_t name)
{
    if (name == 0)
        return ++jobs->count;

    uint64_t *number = count_of(jobs, (struct occurrence_key){ .report.job = name });

    if (*number == 0)
        *number = (uint64_t)++jobs->count;
    return (int)*number;
}

struct job_report *jobs_add_list(struct jobs *jobs, struct report_key key, uint64_t rank,
                                 struct place place)
{
    uint64_t count = ++*count_of(jobs, (struct occurrence_key){ key, rank });
    struct job_report *report;

    if (key.job == 0)
        key.start = count;
    else if (count > 1)
        return NULL;
    HASH_FIND(hh, jobs->reports, &key, sizeof(key), report);
    if (report == NULL) {
        report = allocate(sizeof(*report));
        *report = (struct job_report){ key, number_job(jobs, key.job), .place = place };
        HASH_ADD(hh, jobs->reports, key, sizeof(key), report);
    }
    report->lists++;
    return report;
}

uint64_t jobs_missing_rank(const struct jobs *jobs, const struct job_report *report)
{
    struct occurrence_key key = { report->key, 0 };
    uint64_t needed = 1;

    if (key.report.job == 0) {
        needed = key.report.start;
        key.report.start = 0;
    }
    for (const struct occurrence *seen; (seen = find(jobs, key)) != NULL && seen->count >= needed;)
        key.rank++;
    return key.rank;
}

void jobs_destroy(struct jobs *jobs)
{
    struct job_report *report = jobs->reports, *next_report;
    struct occurrence *occurrence = jobs->occurrences, *next_occurrence;

    HASH_CLEAR(hh, jobs->reports);
    for (; report != NULL; report = next_report) {
        next_report = report->hh.next;
        free(report->doubt);
        free(report);
    }
    HASH_CLEAR(hh, jobs->occurrences);
    for (; occurrence != NULL; occurrence = next_occurrence) {
        next_occurrence = occurrence->hh.next;
        free(occurrence);
    }
}
