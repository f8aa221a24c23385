/* Hang reports that name whom an exchange or a pattern waits for. */
#ifndef RAMIFY_EXCHANGE_WAITING_H
#define RAMIFY_EXCHANGE_WAITING_H

#include "util/report.h"

struct waiting {
    const char *kind; /* with the number, it names who waits */
    uint64_t number;
    double age;
    struct report *report;
    int size;
    bool *ranks; /* for the caller to flag */
    bool has_reported;
};

struct waiting waiting_begin(const char *kind, uint64_t number, int size, double age,
                             struct report *report);

/* If any ranks are flagged: "KIND NUMBER waits for ranks 1, 4-7 (PHASE)". It clears the flags. */
void waiting_report(struct waiting *waiting, const char *phase);

/* Reports "KIND NUMBER OTHERWISE" if there has been no other line. */
void waiting_end(struct waiting *waiting, const char *otherwise);

#endif
