/*
 * Learns one class of links from the traffic on it. Times are in seconds.
 *
 * A rank's attention is how long a message waits for its next poll. It is kept apart from the
 * link's capacity, so that a busy peer does not look like a slow link.
 */
#ifndef RAMIFY_SCHEDULE_ESTIMATOR_H
#define RAMIFY_SCHEDULE_ESTIMATOR_H

#include <stdbool.h>

#include "util/link_model.h"

enum {
    ESTIMATOR_TRIPS = 8
};

struct estimator {
    struct link_model fixed;
    bool is_memory;

    double trips[ESTIMATOR_TRIPS], shortest_trip;
    unsigned trip_count;

    /* Rates, each 0 until there is one. */
    double best_rate;
    double best_queued_rate; /* among the samples in which bytes queued for the link */
    double peer_rate;

    double own_attention, peer_attention, watched;
};

/* What `fixed` leaves at zero is learnt. */
struct estimator estimator_start(enum link_class link_class, struct link_model fixed);

/* A short message was answered this long after it entered an idle link. */
void estimator_note_trip(struct estimator *estimator, double seconds);

/* These bytes were both sent and delivered within the seconds, each after `delay` on average. */
void estimator_note_delivery(struct estimator *estimator, double bytes, double seconds,
                             double delay);

/* This much time lay between two of this rank's polls. */
void estimator_note_poll_gap(struct estimator *estimator, double seconds);

/* What a peer says of itself. A rate of 0 says nothing. */
void estimator_note_peer(struct estimator *estimator, double rate, double attention);

/* A rate that the link is known to reach, or 0. Windows rest on it. */
double estimator_known_rate(const struct estimator *estimator);

/* A rate that the link is known to reach and not to exceed by much, or 0. */
double estimator_capacity(const struct estimator *estimator);

/* The model to plan with. It takes the link to be fast until its capacity is known. */
struct link_model estimator_model(const struct estimator *estimator);

double estimator_attention(const struct estimator *estimator);

#endif
