#include "engine/branch.h"

#include <utlist.h>

#include "schedule/circulant.h"

struct stripe branch_whole_stripe(const struct envelope *envelope)
{
    return stripe_of_all(envelope->segment_size > 0 ? envelope_segment_count(envelope) : 1);
}

struct answer_key branch_key(const struct flow *flow)
{
    return (struct answer_key){ flow->stream.order, flow->item.peer,
                                flow->transfer->envelope.origin, flow->stream.edge };
}

struct flow *branch_to_child(struct transfer *transfer, struct record header,
                             const struct stop *child, bool wants_cts)
{
    struct envelope *envelope = &header.header.envelope;
    struct stripe stripe = branch_whole_stripe(envelope);
    bool has_segments = !envelope_has(envelope, ENVELOPE_EAGER) && child->seat == 0;

    log_set_subject(child->rank, child->tag);

    struct flow *flow =
        flow_create(transfer, (struct seat){ child->order, child->rank, child->priority },
                    child->tag, has_segments ? &stripe : NULL);

    envelope->flags &= ~(uint32_t)(ENVELOPE_WANTS_CTS | ENVELOPE_ADOPTED);
    envelope->flags |= wants_cts ? ENVELOPE_WANTS_CTS : 0;
    header.header.route = child;
    transfer_ref(transfer);
    flow->header.sent = (struct completion){ transfer_unref, transfer };
    outbound_post_header(transfer->scheduler->outbound, header, &flow->header);
    return flow;
}

void branch_to_circle(struct transfer *transfer, const struct seat circle[], uint32_t seat,
                      uint64_t tag, void (*opened)(struct flow *flow))
{
    const struct envelope *envelope = &transfer->envelope;
    struct circulant graph = circulant_of(envelope->seats);

    for (uint32_t round = 0; round < graph.rounds; round++) {
        uint32_t next = circulant_next(&graph, seat, round);

        if (next == 0)
            continue;

        struct stripe stripe =
            circulant_stripe(&graph, next, round, envelope_segment_count(envelope));

        if (stripe.count == 0)
            continue;

        struct flow *flow = flow_create(transfer, circle[next], tag, &stripe);

        flow->stream.edge = EDGE_FIRST_ROUND + round;
        opened(flow);
    }
}

void branch_eagerly(struct outbound *outbound, struct record header, const struct stop stops[],
                    uint32_t stop_count)
{
    header.header.envelope.flags &= ~(uint32_t)ENVELOPE_ADOPTED;
    for (uint32_t child = 0; child < stop_count; child += 1 + stops[child].descendants) {
        header.header.route = &stops[child];
        outbound_post_header(outbound, header, NULL);
    }
}

bool branch_peers_listen(const struct transfer *transfer, const bool listeners[])
{
    const struct flow *flow;

    DL_FOREACH (transfer->flows, flow)
        if (!listeners[flow->item.peer])
            return false;
    return true;
}
