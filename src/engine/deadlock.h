/*
 * The search for deadlocks that the early limit causes, by edge chasing (Chandy, Misra and Haas).
 *
 * A rank that holds messages back sends a probe to each rank that it has long waited for, and they
 * pass it on likewise. If it reaches a rank that is blocked on one of those messages, the waits
 * form a cycle, and that rank names the message. A rank that waits for nothing sends no probe.
 */
#ifndef RAMIFY_ENGINE_DEADLOCK_H
#define RAMIFY_ENGINE_DEADLOCK_H

#include "engine/credit.h"
#include "engine/hold.h"

struct detector {
    struct credit *credit;
    struct waits *waits;
    struct holds *holds;
    struct engine_program program;

    struct initiator *initiators; /* by rank; NULL until a probe comes */
    struct initiator *pending;    /* those whose latest probe awaits the next tick */
    unsigned ticks_elsewhere;     /* in a row, in which the program waited outside the engine */
    uint64_t next_search, pause;  /* in ticks */
};

/* A detector starts with its first group of fields set, and the rest zero. */
void detector_destroy(struct detector *detector);

void detector_take_probe(struct detector *detector, const struct probe *probe);
void detector_take_blocked(struct detector *detector, int peer, const struct blocked *blocked);

/* Once in each tick. */
void detector_sweep(struct detector *detector);

#endif
