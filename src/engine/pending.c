/* The engine's part of a hang report. */
#include <inttypes.h>
#include <stdio.h>

#include "engine/match.h"
#include "engine/spread.h"

static void report_relay(const struct spread *spread, double now, struct report *report)
{
    struct report_line line = { .kind = REPORT_RELAY,
                                .peer = spread->envelope.origin,
                                .tag = spread->tag,
                                .size = spread->envelope.length,
                                .age = now - spread->began_at };
    const struct flow *slowest = NULL;
    char remark[64];

    for (uint32_t i = 0; i < spread->flow_count; i++) {
        const struct flow *flow = &spread->flows[i];

        if (slowest == NULL ||
            flow->stripe.count - flow->step > slowest->stripe.count - slowest->step)
            slowest = flow;
    }
    if (slowest != NULL) {
        snprintf(remark, sizeof(remark), "%" PRIu64 " chunks left for rank %d",
                 slowest->stripe.count - slowest->step, slowest->peer->rank);
        line.remark = remark;
    }
    report_add(report, &line);
}

void engine_report(const struct engine *engine, struct report *report)
{
    double now = engine->link->now(engine->link);

    for (const struct spread *spread = engine->relays; spread != NULL; spread = spread->next)
        report_relay(spread, now, report);
    match_report(engine, report);
    for (const struct arrival *arrival = engine->premature; arrival != NULL;
         arrival = arrival->as_premature.next)
        if (arrival->envelope.mode != MODE_FLUSH)
            arrival_report(arrival, now, "behind an earlier message", report);
}
