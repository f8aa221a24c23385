/*
 * How much may be handed to the link. What the link has cannot be overtaken, so it gets only what
 * keeps it busy until this rank next polls.
 *
 * A socket takes megabytes and calls them sent, so on a network ACKs tell what has arrived. In
 * memory a send completes when it has arrived, and no ACKs are needed.
 */
#ifndef RAMIFY_ENGINE_WINDOW_H
#define RAMIFY_ENGINE_WINDOW_H

#include "engine/health.h"
#include "schedule/estimator.h"

/* The bytes that were both sent and delivered since some moment. */
struct rate_sample {
    uint64_t number;
    double start, bytes;
};

/* This rank's way out over one class of links. */
struct rail {
    struct estimator estimator;
    bool wants_acks;

    uint64_t sent;  /* a position in all that has entered the rail */
    double backlog; /* what is thought not to have left this rank yet */
    double drained_at, sent_at;
    uint32_t pipelined_size; /* of the latest segment */
    bool was_closed;         /* since the last send */

    uint64_t awaited; /* bytes whose delivery will be heard of */
    struct rate_sample sample;
};

struct window {
    struct control *control;
    struct health *health;
    const int *hosts;
    struct rail rails[LINK_CLASSES];
    uint32_t *host_sizes; /* by host; NULL without hosts */
    struct window_peer *peers;
    double polled_at;
    double watchful; /* as the platform had counted by then */
};

/* Where peers do not listen, each has only a window of its own, and nothing is learnt. */
void window_init(struct window *window, struct health *health, bool peers_listen, const int hosts[],
                 const struct link_model links[LINK_CLASSES], struct link_model measured);
void window_destroy(struct window *window);

enum link_class window_class_of(const struct window *window, int peer);
bool window_wants_acks(const struct window *window, int peer);

/* For a direct send that has this many bytes left. It may be more than that. */
uint32_t window_segment_size(const struct window *window, int peer, uint64_t length);

/* A segment needs room in both. A rail also opens as time passes. */
bool window_rail_is_open(struct window *window, enum link_class link_class);
double window_rail_opens_at(const struct window *window, enum link_class link_class);
bool window_peer_is_open(struct window *window, int peer, int priority);

/* Whether a segment for this peer would wait long in the link, behind those that it has yet to
 * take. */
bool window_peer_lags(struct window *window, int peer);

/* Fill in what a fragment header says of ACKs and attention. */
void window_describe(struct window *window, int peer, struct fragment *fragment);

/* A segment is handed over, and the link is done with it. `pipelined_size` is the segment size of a
 * message that has relays, and otherwise 0. */
void window_note_sent(struct window *window, int peer, uint32_t pipelined_size, uint64_t length);
void window_note_completed(struct window *window, int peer, uint64_t length);

/* An eager payload that wants an ACK is handed over. */
void window_note_eager(struct window *window, int peer, uint64_t length);

/* In seconds: a tick, in a few of which a healthy peer answers however full the links are, and a
 * delay that lets reports to this peer share packets. */
double window_tick(const struct window *window);
double window_report_delay(const struct window *window, int peer);

void window_note_poll(struct window *window);
double window_own_attention(const struct window *window);

bool window_take_ack(struct window *window, int peer, const struct ack *ack);
void window_take_attention(struct window *window, int peer, double attention);

#endif
