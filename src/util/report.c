#include "util/report.h"

#include <inttypes.h>
#include <stddef.h>

#include "util/log.h"

enum {
    MOST_LINES = 100 /* of each kind */
};

/* A launcher would cut a long report in the middle of a line, and mix it with other ranks'. */
static bool takes_line(uint64_t *count)
{
    if (++*count > MOST_LINES)
        return false;
    log_await_reader();
    return true;
}

void report_add(struct report *report, const struct report_line *line)
{
    static const char *const names[REPORT_KINDS] = {
        [REPORT_SEND] = "send to",
        [REPORT_RECEIVE] = "receive from",
        [REPORT_RELAY] = "relay from",
        [REPORT_ARRIVAL] = "unmatched arrival from",
    };

    if (takes_line(&report->counts[line->kind]))
        log_note("pending: %s rank %d, tag %" PRIu64 ", %" PRIu64 " bytes, age %.1f s%s%s",
                 names[line->kind], line->peer, line->tag, line->size, line->age,
                 line->remark != NULL ? "; " : "", line->remark != NULL ? line->remark : "");
}

void report_collective(struct report *report, const char *what, double age)
{
    if (takes_line(&report->collectives))
        log_note("pending: %s, age %.1f s", what, age);
}

void report_callback(struct report *report, double age, uint64_t delayed)
{
    report->has_callback = true;
    log_note("pending: a callback has been running for %.1f s; %" PRIu64 " completions wait for it",
             age, delayed);
}

bool report_is_empty(const struct report *report)
{
    for (int kind = 0; kind < REPORT_KINDS; kind++)
        if (report->counts[kind] > 0)
            return false;
    return report->collectives == 0 && !report->has_callback;
}

void report_end(const struct report *report)
{
    const uint64_t *counts = report->counts;

    log_note("hang report (%s): %" PRIu64 " sends, %" PRIu64 " receives, %" PRIu64
             " relays, %" PRIu64 " unmatched arrivals, %" PRIu64 " collective calls",
             report->reason, counts[REPORT_SEND], counts[REPORT_RECEIVE], counts[REPORT_RELAY],
             counts[REPORT_ARRIVAL], report->collectives);
}
