#include "schedule/gauge.h"

/* Until traffic says otherwise: 1 Gbit/s and 10 us. Plans for a slow link lose little on a fast
 * one, whereas the reverse is ruinous. */
static const double first_bandwidth = 125e6, first_trip = 2e-5, first_bytes = 1 << 10;

/* Memory is never slower than this, so a lower rate is a thread's wait for a core. Believing it
 * would shrink the chunks and the window, which lowers the rate further. */
static const double slowest_memory = 1e9;

static const double fading = 31.0 / 32;

/* A chunk counts as at most this many times slower than expected, since its peer may have stalled.
 */
static const double greatest_surprise = 8;

/* A hop that costs more bytes than this is a peer without a core. It delays all schedules alike. */
static const double dearest_hop = 64 << 10;

static const double peak_fading = 0.99;

enum {
    FEWEST_TRIPS = 3, /* the first include making connections */
    SPAN_CHUNKS = 16,
};

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double greatest(double a, double b)
{
    return a > b ? a : b;
}

struct gauge gauge_start(enum link_class link_class, struct link_model fixed)
{
    bool has_floor = link_class == LINK_HOST && fixed.bandwidth == 0;

    return (struct gauge){ .fixed = fixed,
                           .slowest = has_floor ? slowest_memory : 0,
                           .shortest_trip = first_trip,
                           .bytes = first_bytes,
                           .seconds = first_bytes / first_bandwidth };
}

static double bandwidth(const struct gauge *gauge)
{
    return gauge->fixed.bandwidth > 0 ? gauge->fixed.bandwidth : gauge->bytes / gauge->seconds;
}

static double round_trip(const struct gauge *gauge)
{
    return gauge->fixed.latency > 0 ? 2 * gauge->fixed.latency : gauge->shortest_trip;
}

/* Noise only ever adds to a trip, so the shortest of the latest ones is the link's own. */
void gauge_note_trip(struct gauge *gauge, double seconds)
{
    gauge->trips[gauge->trip_count++ % GAUGE_TRIPS] = seconds;
    gauge->shortest_trip = gauge->trip_count < FEWEST_TRIPS ? first_trip : seconds;
    for (unsigned i = 0; i < gauge->trip_count && i < GAUGE_TRIPS; i++)
        gauge->shortest_trip = least(gauge->shortest_trip, gauge->trips[i]);
}

void gauge_note_start(struct gauge *gauge, double now)
{
    gauge->busy_since = now;
    gauge->just_started = true;
}

static void extend_span(struct gauge *gauge, double sent_at, double now, size_t bytes)
{
    if (gauge->span_chunks++ == 0 || sent_at < gauge->span_start)
        gauge->span_start = sent_at;
    gauge->span_bytes += (double)bytes;
    if (gauge->span_chunks < SPAN_CHUNKS || now <= gauge->span_start)
        return;

    double span = now - gauge->span_start;
    double rate = gauge->span_bytes / (span - least(round_trip(gauge), span / 4));

    gauge->peak = greatest(rate, gauge->peak * peak_fading);
    gauge->span_bytes = 0;
    gauge->span_chunks = 0;
}

void gauge_note_chunk(struct gauge *gauge, double sent_at, double now, size_t bytes, size_t load)
{
    double busy = now - gauge->busy_since;

    extend_span(gauge, sent_at, now, bytes);
    if (now - sent_at < gauge->shortest_trip)
        gauge_note_trip(gauge, now - sent_at);
    /* The first confirmation takes a round trip, which later ones spend behind other chunks. */
    if (gauge->just_started)
        busy -= least(round_trip(gauge), busy * 0.75);
    busy = least(busy, greatest_surprise * ((double)load / bandwidth(gauge) + round_trip(gauge)));
    gauge->bytes = gauge->bytes * fading + (double)bytes;
    gauge->seconds = gauge->seconds * fading + busy + 1e-12;
    gauge->busy_since = now;
    gauge->just_started = false;
}

struct link_model gauge_model(const struct gauge *gauge)
{
    struct link_model model = { round_trip(gauge) / 2, greatest(bandwidth(gauge), gauge->slowest) };

    if (gauge->fixed.latency == 0)
        model.latency = least(model.latency, dearest_hop / model.bandwidth);
    return model;
}

double gauge_pace(const struct gauge *gauge)
{
    double pace = gauge->fixed.bandwidth > 0 || gauge->peak == 0 ? bandwidth(gauge) : gauge->peak;

    return greatest(pace, gauge->slowest);
}

/* Without the floor: what it would add to a long trip would queue where nothing overtakes. */
double gauge_trip_bytes(const struct gauge *gauge)
{
    return round_trip(gauge) * bandwidth(gauge);
}
