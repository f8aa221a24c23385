#include "schedule/estimator.h"

#include <math.h>

/* The low end of a cluster's memory, and of its networks: 25 Gbit/s. */
static const struct link_model assumed[LINK_CLASSES] = {
    [LINK_HOST] = { 1e-6, 5e9 },
    [LINK_NETWORK] = { 1e-5, 3.125e9 },
};

/* Attention is a mean over the latest stretch of time. A process that stood still would swamp it,
 * so no gap counts for more than the longest time slice. */
static const double attention_span = 0.1, longest_gap = 0.02;

static const double peer_weight = 0.25;

static struct link_model complete(struct link_model model, struct link_model fallback)
{
    return (struct link_model){ model.latency > 0 ? model.latency : fallback.latency,
                                model.bandwidth > 0 ? model.bandwidth : fallback.bandwidth };
}

struct estimator estimator_start(enum link_class link_class, struct link_model fixed,
                                 struct link_model measured)
{
    return (struct estimator){ .model = complete(fixed, complete(measured, assumed[link_class])),
                               .fixed = fixed,
                               .is_memory = link_is_memory(link_class, fixed) };
}

/* Every sample is a lower bound, so only the best counts, and no sample can do harm. */
void estimator_note_delivery(struct estimator *estimator, double bytes, double seconds)
{
    if (estimator->fixed.bandwidth == 0)
        estimator->model.bandwidth = fmax(estimator->model.bandwidth, bytes / seconds);
}

static void weigh_in(struct estimator *estimator, double wait, double seconds)
{
    if (seconds <= 0)
        return;
    estimator->watched = fmin(estimator->watched + seconds, attention_span);
    estimator->own_attention += (wait - estimator->own_attention) * seconds / estimator->watched;
}

/* A message is as likely to come in a gap as the gap is long, so that is its weight. */
void estimator_note_poll_gap(struct estimator *estimator, double seconds)
{
    double gap = fmin(seconds, longest_gap);

    weigh_in(estimator, gap, gap);
}

void estimator_note_watchful(struct estimator *estimator, double seconds)
{
    weigh_in(estimator, 0, fmin(seconds, attention_span));
}

void estimator_note_peer(struct estimator *estimator, double attention)
{
    estimator->peer_attention +=
        peer_weight * (fmin(attention, longest_gap) - estimator->peer_attention);
}

/* A fixed latency is taken to include it. */
double estimator_attention(const struct estimator *estimator)
{
    if (estimator->fixed.latency > 0)
        return 0;
    return fmax(estimator->own_attention, estimator->peer_attention);
}
