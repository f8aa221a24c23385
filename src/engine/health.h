/*
 * Which peers have stalled, and which are slow.
 *
 * Time passes in ticks, and only while this rank polls. A peer is judged stalled only while
 * something watches it, so ranks that need nothing from each other exchange no pings.
 */
#ifndef RAMIFY_ENGINE_HEALTH_H
#define RAMIFY_ENGINE_HEALTH_H

#include "engine/control.h"
#include "schedule/route.h"

/* In seconds. It outlasts the time slices of a busy host. */
#define HEALTH_SHORTEST_TICK 0.025

struct health {
    struct control *control;
    struct health_peer *peers;

    /* Whether the fault may lie with this rank's own link. */
    uint64_t good_samples, trusted_until;
    unsigned late_peers; /* since the latest good sample */
};

/* A stretch of time throughout which a peer had bytes from this rank to take. */
struct intake {
    double bytes;   /* that it took, from all its senders */
    double seconds; /* less those that its link cannot be blamed for */
};

void health_init(struct health *health, struct control *control);
void health_destroy(struct health *health);

void health_note_heard(struct health *health, int peer);

/* Returns whether the peer has stalled. A verdict takes a call in each of several ticks. */
bool health_watch(struct health *health, int peer);

/* Whether the peer was found slow during the tick that has just ended. */
bool health_has_lagged(const struct health *health, int peer);

/* What another rank has found. It only keeps the peer from relaying, until it is seen to recover.
 */
void health_note_hearsay(struct health *health, int peer, enum standing standing);

bool health_is_slow_rate(struct intake intake, double bandwidth);

/* `enough` bytes at a good rate show that the peer is not slow. */
void health_note_intake(struct health *health, int peer, struct intake intake, double bandwidth,
                        double enough);

enum standing health_standing(const struct health *health, int peer);

#endif
