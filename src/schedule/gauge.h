/* Learns the model of one class of links from the traffic on it. Times are in seconds. */
#ifndef RAMIFY_SCHEDULE_GAUGE_H
#define RAMIFY_SCHEDULE_GAUGE_H

#include <stdbool.h>
#include <stddef.h>

#include "util/link_model.h"

enum {
    GAUGE_TRIPS = 8
};

struct gauge {
    struct link_model fixed;
    double slowest; /* a floor under the bandwidth of the model and the pace */

    double trips[GAUGE_TRIPS], shortest_trip;
    unsigned trip_count;

    double bytes, seconds; /* fading sums */
    double busy_since;
    bool just_started;

    double peak; /* the best recent rate over a span of chunks; 0 before the first */
    double span_start, span_bytes;
    unsigned span_chunks;
};

/* What `fixed` leaves at zero is learnt. */
struct gauge gauge_start(enum link_class link_class, struct link_model fixed);

/* A short message was confirmed this long after it entered an idle link. */
void gauge_note_trip(struct gauge *gauge, double seconds);

/* A chunk entered an idle link. */
void gauge_note_start(struct gauge *gauge, double now);

/* A chunk was confirmed. `load` is what the link held, this chunk included. */
void gauge_note_chunk(struct gauge *gauge, double sent_at, double now, size_t bytes, size_t load);

/* The model to plan with. */
struct link_model gauge_model(const struct gauge *gauge);

/* The rate at which chunks leave when no peer holds them up. */
double gauge_pace(const struct gauge *gauge);

/* The bytes that the link carries during a round trip. */
double gauge_trip_bytes(const struct gauge *gauge);

#endif
