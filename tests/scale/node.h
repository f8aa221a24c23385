/*
 * One simulated rank: an engine on the MPI link, and its exchanger, with no progress thread.
 *
 * All ranks live in one process, run one at a time and share its static variables. Through those
 * they meet, and pool their results, without sending anything.
 */
#ifndef RAMIFY_TESTS_SCALE_NODE_H
#define RAMIFY_TESTS_SCALE_NODE_H

#include <mpi.h>

#include "engine/engine.h"
#include "exchange/exchanger.h"
#include "scale/meter.h"

enum {
    MOST_RANKS = 1024 /* the hosts of fat-tree.xml */
};

struct node {
    MPI_Comm comm;
    int rank, size;
    struct fabric *fabric;
    struct engine *engine;
    struct exchanger *exchanger;
    struct space space;
    struct engine_counters counters;
    unsigned unfinished;
    double left_at; /* the end of its latest trial */
};

struct outcome {
    double seconds;     /* until the last rank had all that it awaited */
    struct meter cost;  /* of all ranks together, without the polls that found nothing */
    uint64_t idle_poll; /* the blocks of one such poll on rank 0, afterwards */
};

/* Collective over all ranks, of which the first `size` join the job; the others get false. What
 * `model` leaves at zero is measured. */
bool node_open(struct node *node, int size, struct link_model model);
void node_close(struct node *node);

/* A completion, which the trial awaits. */
struct completion node_expect(struct node *node);

/* Collective over the job: at one instant, each of the first `ranks` calls `start`. The others take
 * no part, and do not poll. */
struct outcome node_run_trial(struct node *node, int ranks,
                              void (*start)(struct node *node, void *argument), void *argument);

#endif
