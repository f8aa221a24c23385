/* What a hang report says of an exchange. */
#include "exchange/epoch.h"
#include "exchange/waiting.h"

/* Only the earliest stage matters: the later bundles may depend on this rank's own. */
static void report_bundles(const struct discovery *discovery, struct waiting *waiting)
{
    const struct overlay *overlay = discovery->shared->overlay;
    unsigned end = discovery->outlets_done < overlay->outlet_count
                       ? overlay->outlets[discovery->outlets_done].after
                       : overlay->inlet_count;

    for (unsigned inlet = discovery->inlets_done; inlet < end; inlet++)
        waiting->ranks[overlay->inlets[inlet]] = !discovery->has_come[inlet];
    waiting_report(waiting, discovery->inlets_done < overlay->child_count
                                ? "finding senders: to the leader"
                            : overlay->leads ? "finding senders: among the leaders"
                                             : "finding senders: from the leader");
}

static void report_manifests(const struct discovery *discovery, struct waiting *waiting)
{
    for (const struct mention *one = discovery->notices; one != NULL; one = one->next)
        waiting->ranks[one->rank] = true;
    for (const struct mention *one = discovery->manifests; one != NULL; one = one->next)
        waiting->ranks[one->rank] = false;
    waiting_report(waiting, "receiving announced messages");
}

static void report_payloads(const struct epoch *epoch, struct waiting *waiting)
{
    const struct direct_transfer *directs = epoch->transit != NULL ? epoch->directs : NULL;

    for (const struct payload_receive *one = epoch->payloads; one != NULL; one = one->next)
        waiting->ranks[one->source] |= one->epoch != NULL;
    for (const struct direct_transfer *one = directs; one != NULL; one = one->next)
        waiting->ranks[one->rank] |= !one->is_done && !one->is_send;
    waiting_report(waiting, "receiving payloads");
    for (const struct direct_transfer *one = directs; one != NULL; one = one->next)
        waiting->ranks[one->rank] |= !one->is_done && one->is_send;
    waiting_report(waiting, "sending payloads");
}

/* The engine tells only when a whole multicast is done, so some of these may have their part. */
static void report_recipients(const struct epoch *epoch, struct waiting *waiting)
{
    const struct parcel *parcel = NULL;

    while ((parcel = utarray_next(&epoch->exchange->parcels, parcel)) != NULL)
        waiting->ranks[parcel->rank] = true;
    waiting_report(waiting, "sending, to some of these");
}

void exchanger_report(const struct exchange *exchange, double age, struct report *report)
{
    const struct epoch *epoch = exchange->epoch;

    if (epoch == NULL) {
        report_collective(
            report, "an exchange waits for all ranks to start the first one on its communicator",
            age);
        return;
    }

    struct waiting waiting =
        waiting_begin("exchange", epoch->key.number, exchange->size, age, report);

    if (epoch->discovery.shared != NULL) {
        report_bundles(&epoch->discovery, &waiting);
        report_manifests(&epoch->discovery, &waiting);
    }
    senders_flag_awaited(epoch, waiting.ranks);
    waiting_report(&waiting,
                   exchange->replies ? "receiving replies" : "receiving from known senders");
    report_payloads(epoch, &waiting);
    if (!waiting.has_reported && epoch->prev == NULL)
        report_recipients(epoch, &waiting);
    waiting_end(&waiting, epoch->prev != NULL ? "waits for an earlier one"
                                              : "waits for its last messages to leave");
}
