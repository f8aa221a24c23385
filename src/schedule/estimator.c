#include "schedule/estimator.h"

#include "util/extremes.h"

/* Until traffic says otherwise: 25 Gbit/s and 10 us, the low end of a cluster's networks. */
static const double assumed_rate = 3.125e9, assumed_trip = 2e-5;

/* Bytes have queued for the link if they took this many times as long as an answer does. */
static const double queueing_delays = 6;

/* Attention is a mean over the latest stretch of time. A gap longer than any time slice means that
 * the process stood still, which says nothing of the next one. */
static const double attention_span = 0.1, longest_gap = 0.02;

static const double peer_weight = 0.25;

enum {
    FEWEST_TRIPS = 3 /* the first include making connections */
};

struct estimator estimator_start(enum link_class link_class, struct link_model fixed)
{
    return (struct estimator){ .fixed = fixed,
                               .is_memory = link_is_memory(link_class, fixed),
                               .shortest_trip = assumed_trip };
}

static double round_trip(const struct estimator *estimator)
{
    return estimator->fixed.latency > 0 ? 2 * estimator->fixed.latency : estimator->shortest_trip;
}

/* Noise only ever adds to a trip, so the shortest of the latest ones is the link's own. */
void estimator_note_trip(struct estimator *estimator, double seconds)
{
    estimator->trips[estimator->trip_count++ % ESTIMATOR_TRIPS] = seconds;
    estimator->shortest_trip = estimator->trip_count < FEWEST_TRIPS ? assumed_trip : seconds;
    for (unsigned i = 0; i < estimator->trip_count && i < ESTIMATOR_TRIPS; i++)
        estimator->shortest_trip = least(estimator->shortest_trip, estimator->trips[i]);
}

/* Every sample is a lower bound, so only the best counts, and no sample can do harm. */
void estimator_note_delivery(struct estimator *estimator, double bytes, double seconds,
                             double delay)
{
    double rate = bytes / seconds;

    estimator->best_rate = greatest(estimator->best_rate, rate);
    if (delay >= queueing_delays * (round_trip(estimator) + estimator_attention(estimator)))
        estimator->best_queued_rate = greatest(estimator->best_queued_rate, rate);
}

/* A message is as likely to come in a gap as the gap is long, so that is its weight. */
void estimator_note_poll_gap(struct estimator *estimator, double seconds)
{
    double gap = least(seconds, longest_gap);

    if (gap <= 0)
        return;
    estimator->watched = least(estimator->watched + gap, attention_span);
    estimator->own_attention += (gap - estimator->own_attention) * gap / estimator->watched;
}

void estimator_note_peer(struct estimator *estimator, double rate, double attention)
{
    estimator->peer_rate = greatest(estimator->peer_rate, rate);
    estimator->peer_attention +=
        peer_weight * (least(attention, longest_gap) - estimator->peer_attention);
}

/* Bytes also queue behind a stalled peer. A far better rate since then shows that they did. */
double estimator_capacity(const struct estimator *estimator)
{
    if (estimator->fixed.bandwidth > 0)
        return estimator->fixed.bandwidth;
    return 2 * estimator->best_queued_rate >= estimator->best_rate ? estimator->best_rate : 0;
}

double estimator_known_rate(const struct estimator *estimator)
{
    double capacity = estimator_capacity(estimator);

    return capacity > 0 ? capacity : greatest(estimator->best_rate, estimator->peer_rate);
}

struct link_model estimator_model(const struct estimator *estimator)
{
    double rate = estimator_capacity(estimator);

    if (rate == 0) {
        bool peer_is_credible = 2 * estimator->peer_rate > estimator->best_rate;

        rate =
            greatest(estimator->best_rate, peer_is_credible ? estimator->peer_rate : assumed_rate);
    }
    if (estimator->is_memory)
        rate = greatest(rate, LINK_SLOWEST_MEMORY);
    return (struct link_model){ round_trip(estimator) / 2, rate };
}

/* A fixed latency is taken to include it. */
double estimator_attention(const struct estimator *estimator)
{
    if (estimator->fixed.latency > 0)
        return 0;
    return greatest(estimator->own_attention, estimator->peer_attention);
}
