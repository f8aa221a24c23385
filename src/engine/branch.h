/* The edges that leave this rank in one message, its own or relayed: a header and a flow for each.
 */
#ifndef RAMIFY_ENGINE_BRANCH_H
#define RAMIFY_ENGINE_BRANCH_H

#include "engine/answer.h"
#include "engine/flow.h"

/* All of the message's segments, or the one "segment" of a message without a size for them. */
struct stripe branch_whole_stripe(const struct envelope *envelope);

struct answer_key branch_key(const struct flow *flow);

/* Send a child its header, and return its flow, which awaits a CTS. The flow of a child that has a
 * seat or an eager payload carries nothing. */
struct flow *branch_to_child(struct transfer *transfer, struct record header,
                             const struct stop *child, bool wants_cts);

/* Create a flow for each of the seat's edges in the circulant graph, and pass it to `opened`. */
void branch_to_circle(struct transfer *transfer, const struct seat circle[], uint32_t seat,
                      uint64_t tag, void (*opened)(struct flow *flow));

/* For an eager payload that needs no flows. The stops are a list of whole subtrees. */
void branch_eagerly(struct outbound *outbound, struct record header, const struct stop stops[],
                    uint32_t stop_count);

/* A transit_test for a transfer: whether all its peers listen. */
bool branch_peers_listen(const struct transfer *transfer, const bool listeners[]);

#endif
