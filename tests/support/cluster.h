/* Engines on a simulated network, and transfers of patterns between them. */
#ifndef RAMIFY_TESTS_CLUSTER_H
#define RAMIFY_TESTS_CLUSTER_H

#include "engine/engine.h"
#include "engine/tally.h"
#include "support/network.h"

struct node {
    struct engine *engine;
    struct engine_counters counters;
    struct tally *tally;
    bool deaf; /* its engine is not advanced */
};

struct cluster {
    struct network *network;
    int size;
    uint64_t completions;
    struct transfer *transfers;
    struct node nodes[];
};

/* Owned by the cluster. At its completion, a receive is checked, and then either kind's buffer is
 * overwritten and freed, as a program may do. */
struct transfer {
    uint64_t completed_as; /* 1 for the cluster's first completion, and so on; 0 before */
    double completed_at;   /* in the network's time */

    struct cluster *cluster;
    unsigned char *bytes;
    size_t length;
    int value;
    struct engine_receive receive;
    struct transfer *next;
};

/* Supplies each engine's counters and tally. */
struct cluster *cluster_create(int size, uint64_t seed, struct engine_setup setup);

/* Requires every transfer to have completed or been cancelled. */
void cluster_destroy(struct cluster *cluster);

/* Advance each engine whose processor is free, and return whether anything happened or will. */
bool cluster_step(struct cluster *cluster);

/* Step for this long in virtual time. */
void cluster_run_for(struct cluster *cluster, double seconds);

/* Step until nothing happens any more. */
void cluster_settle(struct cluster *cluster);

/* Supplies the message's data and completion. */
struct transfer *cluster_send(struct cluster *cluster, int origin, struct engine_message message,
                              int value);
struct transfer *cluster_receive(struct cluster *cluster, int rank, int origin, uint64_t channel,
                                 uint64_t tag, size_t length, int value);
bool cluster_cancel(struct cluster *cluster, int rank, struct transfer *receive);

/* Both must have completed, in this order. */
void assert_before(const struct transfer *first, const struct transfer *second);

/* engine_flush() or engine_fence(). */
typedef void cluster_operation(struct engine *engine, const bool listeners[],
                               struct completion done);

struct transfer *cluster_mark(struct cluster *cluster, int rank, cluster_operation *operation,
                              const bool listeners[]);

#endif
