/* A list of what a rank is waiting for, on standard error. */
#ifndef RAMIFY_UTIL_REPORT_H
#define RAMIFY_UTIL_REPORT_H

#include <stdbool.h>
#include <stdint.h>

enum report_kind {
    REPORT_SEND,
    REPORT_RECEIVE,
    REPORT_RELAY,
    REPORT_ARRIVAL,
    REPORT_KINDS,
};

struct report_line {
    enum report_kind kind;
    int peer;
    uint64_t tag, size;
    double age;         /* in seconds */
    const char *remark; /* may be NULL */
};

/* Starts as zero, but for the reason. */
struct report {
    const char *reason;
    uint64_t counts[REPORT_KINDS], collectives;
    bool has_callback;
};

/* Prints the first lines of each kind, and only counts the rest. */
void report_add(struct report *report, const struct report_line *line);

void report_collective(struct report *report, const char *what, double age);

/* A callback that is running, and how many completions are queued behind it. */
void report_callback(struct report *report, double age, uint64_t delayed);

bool report_is_empty(const struct report *report);
void report_end(const struct report *report);

#endif
