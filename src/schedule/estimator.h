/*
 * What is known of one class of links. Times are in seconds.
 *
 * A rank's attention is how long a message waits for its next poll. It is kept apart from the
 * link's capacity, so that a busy peer does not look like a slow link.
 */
#ifndef RAMIFY_SCHEDULE_ESTIMATOR_H
#define RAMIFY_SCHEDULE_ESTIMATOR_H

#include <stdbool.h>

#include "util/link_model.h"

struct estimator {
    struct link_model model, fixed;
    bool is_memory;
    double own_attention, peer_attention, watched;
};

/* What `fixed` leaves at zero comes from `measured`, and what both do is assumed to be fast. */
struct estimator estimator_start(enum link_class link_class, struct link_model fixed,
                                 struct link_model measured);

/* These bytes were both sent and delivered within the seconds. The bandwidth can only rise. */
void estimator_note_delivery(struct estimator *estimator, double bytes, double seconds);

/* This much time lay between two of this rank's polls. */
void estimator_note_poll_gap(struct estimator *estimator, double seconds);

/* For this long, any message would have been noticed at once. */
void estimator_note_watchful(struct estimator *estimator, double seconds);

/* What a peer says of its own attention. */
void estimator_note_peer(struct estimator *estimator, double attention);

double estimator_attention(const struct estimator *estimator);

#endif
