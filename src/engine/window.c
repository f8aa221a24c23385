#include "engine/window.h"

#include <math.h>
#include <stdlib.h>

#include "util/memory.h"
#include "util/platform.h"

enum {
    POLLS_IN_RAIL = 2,

    /* Segments that are in the link together share it, however urgent one of them is. */
    RAILS_IN_SEGMENT = 2,

    /* The rail goes on at its rate while a peer is busy. What queues beyond that in the network, or
     * at the peer, is out of reach of priorities. */
    WINDOWS_FOR_PEER = 4,
    ANSWERS_FOR_PEER = 20,

    /* MPI's cost of polling grows with its requests, and packed copies last as long as they do. */
    FEWEST_SEGMENTS = 2,
    MOST_SEGMENTS = 32,
    MOST_WITHOUT_ACKS = 32 << 20,

    SHORTEST_ACK_INTERVAL = 16 << 10,
    LONGEST_ACK_INTERVAL = 256 << 10,

    /* Shapers and buffers let less than this through at any speed. */
    SMALLEST_SAMPLE = 256 << 10,

    /* What is ahead of a sample's first byte then makes it only a little too low. */
    WINDOWS_IN_SAMPLE = 16,

    LATENCIES_FOR_REPORT = 64,
};

/* A rate that has grown by this much opens the window, and the sample's slow start would hide it.
 */
static const double notable_growth = 1.25;

/* All are zero at the start. */
struct window_peer {
    uint64_t sent, delivered;
    uint64_t first, last;          /* the rail's positions around what is not delivered */
    uint64_t sample, sample_start; /* `sent` when the rail's sample of that number began */
    uint32_t ack_interval;         /* as the peer was last told */
    int top_priority;              /* as its latest ACK said */
    uint32_t segments;             /* that the link has */

    /* Since when an ACK is due, and whether that was when the former one gave this intake. */
    double due_since;
    uint64_t intake;
    bool follows_ack;
};

void window_init(struct window *window, struct health *health, bool peers_listen, const int hosts[],
                 const struct link_model links[LINK_CLASSES], struct link_model measured)
{
    struct control *control = health->control;

    *window = (struct window){
        .control = control,
        .health = health,
        .hosts = hosts,
        .peers = allocate_zeroed((size_t)control->link->size, sizeof(*window->peers)),
        .polled_at = INFINITY,
    };
    if (hosts != NULL)
        window->host_sizes = allocate_zeroed((size_t)control->link->size, sizeof(uint32_t));
    for (int rank = 0; hosts != NULL && rank < control->link->size; rank++)
        window->host_sizes[hosts[rank]]++;
    for (enum link_class i = 0; i < LINK_CLASSES; i++) {
        struct rail *rail = &window->rails[i];

        rail->estimator =
            estimator_start(i, links[i], i == LINK_NETWORK ? measured : (struct link_model){ 0 });
        rail->sent_at = -INFINITY;
        rail->wants_acks = peers_listen && !rail->estimator.is_memory;
    }
}

void window_destroy(struct window *window)
{
    free(window->host_sizes);
    free(window->peers);
}

enum link_class window_class_of(const struct window *window, int peer)
{
    int self = window->control->link->rank;

    if (window->hosts == NULL)
        return peer == self ? LINK_HOST : LINK_NETWORK;
    return window->hosts[peer] == window->hosts[self] ? LINK_HOST : LINK_NETWORK;
}

static struct rail *rail_of(struct window *window, int peer)
{
    return &window->rails[window_class_of(window, peer)];
}

bool window_wants_acks(const struct window *window, int peer)
{
    return window->rails[window_class_of(window, peer)].wants_acks;
}

static struct plan_terms terms_of(const struct rail *rail)
{
    return (struct plan_terms){ .recipients = 1,
                                .link = rail->estimator.model,
                                .attention = estimator_attention(&rail->estimator),
                                .is_memory = !rail->wants_acks };
}

/*
 * What may wait for the rail when another segment is handed over. It lasts until this rank's next
 * poll. In a pipeline, all that waits shares the link and delays each hop, so one segment must do.
 */
static double rail_size(const struct rail *rail, uint32_t pipelined_size)
{
    const struct estimator *estimator = &rail->estimator;
    struct plan_terms terms = terms_of(rail);
    double size = plan_ample_size(&terms) / RAILS_IN_SEGMENT;

    if (pipelined_size > 0)
        size = fmin(size, fmax(pipelined_size, PLAN_SMALLEST_SEGMENT));
    return fmax(size, POLLS_IN_RAIL * estimator->own_attention * estimator->model.bandwidth);
}

/* What the link then has. A direct segment outlasts a few answers, so this does too. */
static double window_size(const struct rail *rail)
{
    struct plan_terms terms = terms_of(rail);

    return rail_size(rail, 0) + plan_direct_size(&terms);
}

static double peer_size(const struct rail *rail)
{
    struct plan_terms terms = terms_of(rail);
    double window = window_size(rail);

    return fmin(fmax(ANSWERS_FOR_PEER * plan_answer_size(&terms), window),
                WINDOWS_FOR_PEER * window);
}

uint32_t window_segment_size(const struct window *window, int peer, uint64_t length)
{
    struct plan_terms terms = terms_of(&window->rails[window_class_of(window, peer)]);

    terms.length = length;
    return plan_direct_segment(&terms);
}

static void drain(struct rail *rail, double time)
{
    double drained = (time - rail->drained_at) * rail->estimator.model.bandwidth;

    rail->backlog = fmax(rail->backlog - drained, 0);
    rail->drained_at = time;
}

bool window_rail_is_open(struct window *window, enum link_class link_class)
{
    struct rail *rail = &window->rails[link_class];

    if (!rail->wants_acks)
        return true;
    drain(rail, control_now(window->control));
    if (rail->backlog < rail_size(rail, rail->pipelined_size))
        return true;
    rail->was_closed = true;
    return false;
}

double window_rail_opens_at(const struct window *window, enum link_class link_class)
{
    const struct rail *rail = &window->rails[link_class];
    double excess = rail->backlog - rail_size(rail, rail->pipelined_size);

    return rail->drained_at + excess / rail->estimator.model.bandwidth;
}

static uint64_t undelivered(const struct window_peer *peer)
{
    return peer->sent - peer->delivered;
}

/* Less than the interval may go without an ACK for good. */
static uint64_t awaited_of(const struct window_peer *peer)
{
    uint32_t interval = peer->ack_interval > 0 ? peer->ack_interval : WIRE_FIRST_ACK_INTERVAL;

    return undelivered(peer) >= interval ? undelivered(peer) : 0;
}

/* Senders share a peer's link by what they have in flight, so the less urgent keep little there. */
static bool has_room(const struct rail *rail, const struct window_peer *peer, int priority)
{
    if (peer->segments >= MOST_SEGMENTS)
        return false;
    if (!rail->wants_acks)
        return peer->segments < FEWEST_SEGMENTS || undelivered(peer) < MOST_WITHOUT_ACKS;
    if (peer->delivered > 0 && priority < peer->top_priority)
        return (double)awaited_of(peer) < rail_size(rail, 0);
    return (double)awaited_of(peer) < peer_size(rail);
}

bool window_peer_is_open(struct window *window, int peer, int priority)
{
    struct rail *rail = rail_of(window, peer);

    if (has_room(rail, &window->peers[peer], priority))
        return true;
    rail->was_closed = true;
    return false;
}

bool window_peer_lags(struct window *window, int peer)
{
    const struct rail *rail = rail_of(window, peer);

    return rail->wants_acks && (double)awaited_of(&window->peers[peer]) >= window_size(rail);
}

static void restart_sample(struct rail *rail, double time)
{
    rail->sample = (struct rate_sample){ rail->sample.number + 1, time, 0 };
}

void window_describe(struct window *window, int peer, struct fragment *fragment)
{
    struct rail *rail = rail_of(window, peer);
    struct window_peer *state = &window->peers[peer];

    fragment->attention = (float)window_own_attention(window);
    if (!rail->wants_acks)
        return;

    struct plan_terms terms = terms_of(rail);
    double half = fmax(plan_ample_size(&terms), rail_size(rail, 0)) / 2;

    fragment->ack_interval =
        (uint32_t)fmin(fmax(half, SHORTEST_ACK_INTERVAL), LONGEST_ACK_INTERVAL);
    if (rail->backlog + (double)fragment->size * fragment->count >= half)
        fragment->flags |= FRAGMENT_ACK_AT_END;
    rail->awaited -= awaited_of(state);
    state->ack_interval = fragment->ack_interval;
    rail->awaited += awaited_of(state);
}

/* A rail that has run dry for lack of data would make the sample too low. */
static bool has_paused(const struct rail *rail, double time)
{
    return rail->awaited == 0 && !rail->was_closed &&
           time - rail->sent_at > 2 * rail->estimator.model.latency;
}

/* Until its bytes have left the rail, the peer cannot be blamed for not having them. */
static double time_of_leaving(const struct rail *rail, const struct window_peer *peer, double time)
{
    double ahead = rail->backlog - (double)(rail->sent - peer->last);

    return time + fmax(ahead, 0) / rail->estimator.model.bandwidth;
}

static void note_bytes(struct window *window, int peer, uint64_t bytes)
{
    struct rail *rail = rail_of(window, peer);
    struct window_peer *state = &window->peers[peer];
    double time = control_now(window->control);

    if (has_paused(rail, time))
        restart_sample(rail, time);
    if (state->sample != rail->sample.number) {
        state->sample = rail->sample.number;
        state->sample_start = state->sent;
    }
    drain(rail, time);

    /* What lies further back has left, whether or not an ACK has said so. */
    uint64_t behind = (uint64_t)rail->backlog + undelivered(state);

    if (undelivered(state) == 0)
        state->first = rail->sent;
    else if (rail->sent - state->first > behind)
        state->first = rail->sent - behind;

    bool was_due = awaited_of(state) > 0;

    rail->awaited -= awaited_of(state);
    state->sent += bytes;
    rail->awaited += awaited_of(state);
    state->last = rail->sent += bytes;
    rail->backlog += (double)bytes;
    rail->sent_at = time;
    rail->was_closed = false;
    if (!was_due) {
        state->due_since = time_of_leaving(rail, state, time);
        state->follows_ack = false;
    }
}

static void add_to_sample(struct rail *rail, uint64_t bytes, double time)
{
    struct rate_sample *sample = &rail->sample;
    double former_rate = rail->estimator.model.bandwidth;

    sample->bytes += (double)bytes;
    if (sample->bytes < SMALLEST_SAMPLE || time <= sample->start)
        return;
    estimator_note_delivery(&rail->estimator, sample->bytes, time - sample->start);
    if (sample->bytes >= WINDOWS_IN_SAMPLE * window_size(rail) ||
        (sample->bytes >= WINDOWS_FOR_PEER * window_size(rail) &&
         rail->estimator.model.bandwidth > notable_growth * former_rate))
        restart_sample(rail, time);
}

/* The rail sends in order, so all that entered it before these bytes has left as well. */
static void note_delivered(struct window *window, int peer, uint64_t bytes)
{
    struct rail *rail = rail_of(window, peer);
    struct window_peer *state = &window->peers[peer];
    double time = control_now(window->control), share = (double)bytes / (double)undelivered(state);
    uint64_t counted_from =
        state->delivered > state->sample_start ? state->delivered : state->sample_start;

    state->first += (uint64_t)(share * (double)(state->last - state->first));
    drain(rail, time);
    rail->backlog = fmin(rail->backlog, (double)(rail->sent - state->first));
    rail->awaited -= awaited_of(state);
    state->delivered += bytes;
    rail->awaited += awaited_of(state);
    if (state->sample == rail->sample.number && state->delivered > counted_from)
        add_to_sample(rail, state->delivered - counted_from, time);
}

void window_note_sent(struct window *window, int peer, uint32_t pipelined_size, uint64_t length)
{
    rail_of(window, peer)->pipelined_size = pipelined_size;
    window->peers[peer].segments++;
    if (window_wants_acks(window, peer))
        note_bytes(window, peer, length + WIRE_RECORD_COST);
    else
        window->peers[peer].sent += length;
}

void window_note_completed(struct window *window, int peer, uint64_t length)
{
    window->peers[peer].segments--;
    if (!window_wants_acks(window, peer))
        window->peers[peer].delivered += length;
}

void window_note_eager(struct window *window, int peer, uint64_t length)
{
    note_bytes(window, peer, length + WIRE_RECORD_COST);
}

/* The ranks of a host share its link, and know nothing of each other's traffic. */
static double fair_rate(struct window *window, int peer)
{
    const int *hosts = window->hosts;
    double rate = rail_of(window, peer)->estimator.model.bandwidth;

    if (hosts == NULL)
        return rate;
    return rate / fmax(window->host_sizes[hosts[peer]],
                       window->host_sizes[hosts[window->control->link->rank]]);
}

/* A peer with several senders takes little from each, so only what it takes from all can count
 * against it. That is known only from one ACK to the next. */
static void judge_intake(struct window *window, int peer, const struct ack *ack)
{
    const struct rail *rail = rail_of(window, peer);
    const struct window_peer *state = &window->peers[peer];
    struct link_model model = rail->estimator.model;
    double rate = fair_rate(window, peer);
    double excused = 2 * (model.latency + estimator_attention(&rail->estimator));
    struct intake intake = { (double)(state->follows_ack ? ack->intake - state->intake
                                                         : ack->landed - state->delivered),
                             fmax(control_now(window->control) - state->due_since - excused, 0) };

    if (awaited_of(state) > 0 && (state->follows_ack || !health_is_slow_rate(intake, rate)))
        health_note_intake(window->health, peer, intake, rate,
                           fmax(SMALLEST_SAMPLE, window_size(rail)));
}

bool window_take_ack(struct window *window, int peer, const struct ack *ack)
{
    struct window_peer *state = &window->peers[peer];

    if (!window_wants_acks(window, peer) || ack->landed <= state->delivered ||
        ack->landed > state->sent)
        return false;
    window_take_attention(window, peer, ack->attention);
    state->top_priority = ack->top_priority;
    judge_intake(window, peer, ack);
    note_delivered(window, peer, ack->landed - state->delivered);
    state->intake = ack->intake;
    state->follows_ack = true;
    state->due_since = time_of_leaving(rail_of(window, peer), state, control_now(window->control));
    return true;
}

void window_take_attention(struct window *window, int peer, double attention)
{
    estimator_note_peer(&rail_of(window, peer)->estimator, attention);
}

/* A ping may queue behind the full windows of several peers. */
double window_tick(const struct window *window)
{
    double tick = HEALTH_SHORTEST_TICK;

    for (const struct rail *rail = window->rails; rail < window->rails + LINK_CLASSES; rail++) {
        const struct estimator *estimator = &rail->estimator;
        struct plan_terms terms = terms_of(rail);
        double queued = rail->wants_acks ? 2 * WINDOWS_FOR_PEER * plan_ample_size(&terms) : 0;

        tick = fmax(tick, queued / estimator->model.bandwidth +
                              4 * (estimator->model.latency + estimator_attention(estimator)));
    }
    return tick;
}

double window_report_delay(const struct window *window, int peer)
{
    double latency = window->rails[window_class_of(window, peer)].estimator.model.latency;

    return fmin(LATENCIES_FOR_REPORT * latency, HEALTH_SHORTEST_TICK / 8);
}

void window_note_poll(struct window *window)
{
    double time = control_now(window->control);
    double watchful = PLATFORM_WATCHFUL_SECONDS() - window->watchful;

    for (struct rail *rail = window->rails; rail < window->rails + LINK_CLASSES; rail++) {
        if (watchful > 0)
            estimator_note_watchful(&rail->estimator, watchful);
        estimator_note_poll_gap(&rail->estimator, time - window->polled_at - watchful);
    }
    window->watchful += watchful;
    window->polled_at = time;
}

double window_own_attention(const struct window *window)
{
    return window->rails[LINK_NETWORK].estimator.own_attention;
}
