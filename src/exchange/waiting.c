#include "exchange/waiting.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

enum {
    MOST_RUNS = 8,
    LIST_SIZE = (MOST_RUNS + 1) * sizeof(", 2147483647-2147483647"),
    LINE_SIZE = LIST_SIZE + 200,
};

struct waiting waiting_begin(const char *kind, uint64_t number, int size, double age,
                             struct report *report)
{
    return (struct waiting){ kind,   number, age,
                             report, size,   .ranks = allocate_zeroed((size_t)size, sizeof(bool)) };
}

/* Returns how many are flagged. */
static int list_ranks(const struct waiting *waiting, char list[LIST_SIZE])
{
    int count = 0, unlisted = 0;
    size_t length = 0;

    for (int first = 0, runs = 0, end; first < waiting->size; first = end + 1) {
        for (end = first; end < waiting->size && waiting->ranks[end];)
            end++;
        if (end == first)
            continue;
        count += end - first;
        if (++runs > MOST_RUNS) {
            unlisted += end - first;
            continue;
        }
        length += (size_t)snprintf(list + length, LIST_SIZE - length, "%s%d", runs > 1 ? ", " : "",
                                   first);
        if (end - first > 1)
            length += (size_t)snprintf(list + length, LIST_SIZE - length, "-%d", end - 1);
    }
    if (unlisted > 0)
        snprintf(list + length, LIST_SIZE - length, " and %d more", unlisted);
    return count;
}

void waiting_report(struct waiting *waiting, const char *phase)
{
    char list[LIST_SIZE], line[LINE_SIZE];
    int count = list_ranks(waiting, list);

    if (count == 0)
        return;
    snprintf(line, sizeof(line), "%s %" PRIu64 " waits for rank%s %s (%s)", waiting->kind,
             waiting->number, count > 1 ? "s" : "", list, phase);
    report_collective(waiting->report, line, waiting->age);
    memset(waiting->ranks, 0, (size_t)waiting->size * sizeof(bool));
    waiting->has_reported = true;
}

void waiting_end(struct waiting *waiting, const char *otherwise)
{
    char line[LINE_SIZE];

    free(waiting->ranks);
    if (waiting->has_reported)
        return;
    snprintf(line, sizeof(line), "%s %" PRIu64 " %s", waiting->kind, waiting->number, otherwise);
    report_collective(waiting->report, line, waiting->age);
}
