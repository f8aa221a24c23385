#include "engine/health.h"

#include <stdlib.h>

#include "util/log.h"
#include "util/memory.h"

enum {
    TICKS_FOR_PONG = 4,

    /* A slow peer takes less than this share of the links' rate, in that many samples in a row. One
     * that lost its core for a while spoils only one. */
    SLOW_DIVISOR = 4,
    LATE_SAMPLES = 3,

    /* For this long, a peer that kept up vouches for this rank's own link. */
    TICKS_OF_TRUST = 80,
};

/* All are zero at the start. */
struct health_peer {
    uint64_t watched_in, lagged_in; /* ticks */
    uint64_t late_after;            /* one more than the good samples before its latest late one */
    struct intake sample;
    unsigned char silent_ticks, late_samples;
    bool was_heard, is_pinged, is_stalled, is_said_to_be_stalled, is_slow;
};

void health_init(struct health *health, struct control *control)
{
    *health = (struct health){
        .control = control,
        .peers = allocate_zeroed((size_t)control->link->size, sizeof(*health->peers)),
    };
}

void health_destroy(struct health *health)
{
    free(health->peers);
}

void health_note_heard(struct health *health, int peer)
{
    struct health_peer *state = &health->peers[peer];

    state->was_heard = true;
    state->is_pinged = state->is_stalled = state->is_said_to_be_stalled = false;
    state->silent_ticks = 0;
}

static void ping(struct health *health, int peer)
{
    if (health->peers[peer].is_pinged)
        return;
    health->peers[peer].is_pinged = true;
    log_set_peer(peer);
    control_post(health->control, peer, &(struct record){ .kind = RECORD_PING }, NULL);
}

bool health_watch(struct health *health, int peer)
{
    struct health_peer *state = &health->peers[peer];

    if (state->watched_in == health->control->tick || state->is_stalled)
        return state->is_stalled;
    if (state->is_pinged)
        state->is_stalled = ++state->silent_ticks == TICKS_FOR_PONG;
    else if (state->watched_in + 1 == health->control->tick && !state->was_heard)
        ping(health, peer);
    state->watched_in = health->control->tick;
    state->was_heard = false;
    return state->is_stalled;
}

bool health_has_lagged(const struct health *health, int peer)
{
    return health->peers[peer].lagged_in + 1 == health->control->tick;
}

void health_note_hearsay(struct health *health, int peer, enum standing standing)
{
    if (standing == STANDING_SLOW) {
        health->peers[peer].is_slow = true;
        return;
    }
    health->peers[peer].is_said_to_be_stalled = true;
    ping(health, peer);
}

bool health_is_slow_rate(struct intake intake, double bandwidth)
{
    return SLOW_DIVISOR * intake.bytes < bandwidth * intake.seconds;
}

static void note_good_sample(struct health *health, struct health_peer *state)
{
    state->late_samples = 0;
    state->is_slow = false;
    health->good_samples++;
    health->late_peers = 0;
    health->trusted_until = health->control->tick + TICKS_OF_TRUST;
}

/* Behind a slow link every peer looks slow, and direct sends would be the worst remedy. */
static void note_late_sample(struct health *health, struct health_peer *state)
{
    health->late_peers += state->late_after != health->good_samples + 1;
    state->late_after = health->good_samples + 1;
    state->late_samples += state->late_samples < LATE_SAMPLES;
    if (health->late_peers > 1 && health->control->tick >= health->trusted_until) {
        state->is_slow = false;
    } else if (state->late_samples == LATE_SAMPLES) {
        state->is_slow = true;
        state->lagged_in = health->control->tick;
    }
}

void health_note_intake(struct health *health, int peer, struct intake intake, double bandwidth,
                        double enough)
{
    struct health_peer *state = &health->peers[peer];
    struct intake sample = { state->sample.bytes + intake.bytes,
                             state->sample.seconds + intake.seconds };
    bool is_late = health_is_slow_rate(sample, bandwidth);

    state->sample = (struct intake){ 0 };
    if (is_late && sample.seconds >= HEALTH_SHORTEST_TICK)
        note_late_sample(health, state);
    else if (!is_late && sample.bytes >= enough)
        note_good_sample(health, state);
    else
        state->sample = sample;
}

enum standing health_standing(const struct health *health, int peer)
{
    const struct health_peer *state = &health->peers[peer];

    if (state->is_stalled || state->is_said_to_be_stalled)
        return STANDING_STALLED;
    return state->is_slow ? STANDING_SLOW : STANDING_HEALTHY;
}
