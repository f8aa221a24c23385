/* A number of distinct messages over each link of the pattern. */
#ifndef RAMIFY_TOOLS_BENCH_TRAFFIC_H
#define RAMIFY_TOOLS_BENCH_TRAFFIC_H

#include "tools/bench/trial.h"

struct traffic {
    const struct trial *trial;
    int count, first_tag;
    struct buffer *incoming, *outgoing; /* the latter by message, then by target */
    size_t incoming_count, outgoing_count;
};

/* Its tags run on from `first_tag`. The buffers are the trial's. */
struct traffic traffic_prepare(struct trial *trial, int count, size_t size, int first_tag);

/* Each does nothing on a rank that has no such link. */
void traffic_post_sends(const struct traffic *traffic, int message, int priority);
void traffic_post_receive(const struct traffic *traffic, int message);

/* Both, for every message in order. */
void traffic_post(const struct traffic *traffic);

void traffic_wait(const struct traffic *traffic);
void traffic_check(const struct traffic *traffic);

#endif
