/*
 * The search for deadlocks that the early limit causes, by edge chasing (Chandy, Misra and Haas).
 *
 * A rank that holds messages back sends a probe to each rank that it has long waited for, and they
 * pass it on likewise. If it reaches a rank that is blocked on one of those messages, the waits
 * form a cycle, and that rank names the message. A rank that waits for nothing sends no probe.
 *
 * A program that polls in a loop never waits for long. So where the same message has been held back
 * for seconds, a wide search follows every wait of those seconds, however short it was.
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

    struct search *searches;  /* by initiator and width; NULL until a probe comes */
    struct search *pending;   /* those whose latest probe awaits the next tick */
    struct verdict *verdicts; /* likewise */

    /* All in ticks. */
    uint64_t next_search, pause;
    uint64_t stuck_since;
    uint64_t elsewhere_in, ticks_elsewhere; /* the latest wait outside the engine, and its length */

    uint64_t credit_moves; /* when this rank became stuck */
};

/* A detector starts with its first group of fields set, and the rest zero. */
void detector_destroy(struct detector *detector);

void detector_take_probe(struct detector *detector, const struct probe *probe);
void detector_take_blocked(struct detector *detector, int peer, const struct blocked *blocked);

/* Whether its next sweep may send something although nothing is held back here. */
bool detector_has_probes(const struct detector *detector);

/* Once in each tick. */
void detector_sweep(struct detector *detector);

#endif
