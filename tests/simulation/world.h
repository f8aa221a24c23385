/* The ranks of one simulation, and what its parts share. */
#ifndef RAMIFY_TESTS_WORLD_H
#define RAMIFY_TESTS_WORLD_H

#include "exchange/exchanger.h"
#include "simulation/script.h"
#include "support/network.h"

#define REQUIRE(condition) ((condition) ? (void)0 : world_fail(#condition, __FILE__, __LINE__))

struct rank {
    int number;
    struct engine *engine; /* NULL once it has shut down */
    struct exchanger *exchanger;
    struct space space;
    struct engine_counters counters;

    size_t next_action;
    uint64_t stalled_ticks;
    bool is_busy;        /* it stalls often, and for long */
    bool is_blocked;     /* until a completion */
    uint64_t unfinished; /* sends, receives and exchanges */

    /* ledger.c */
    struct pairing *pairings;
    struct receive *receives;
    uint64_t unfinished_eager_sends;
    uint64_t held_bytes; /* unmatched here, though their send has completed */
    unsigned warnings;

    /* meeting.c */
    int stage;
    uint64_t meetings, barriers, activity;
    bool has_waived;
};

struct world {
    uint64_t dice;
    uint64_t digest; /* of all completions and their times */
    struct script script;
    struct network *network;
    struct rank ranks[MOST_RANKS];

    /* meeting.c */
    uint64_t arrivals;
    bool votes[2]; /* by the parity of the meeting */
};

extern struct world world;

/* world.c */
_Noreturn void world_fail(const char *condition, const char *file, int line);
const unsigned char *world_bytes(int value);
void world_note_completion(struct rank *rank, bool unblocks);

/* Run the program that the seed gives, or end the process. Returns the digest. */
uint64_t world_run(uint64_t seed);

/* ledger.c: transfers, each checked against what was sent, in the order of sending. */
void ledger_send(struct rank *rank, const struct action *action);
void ledger_receive(struct rank *rank, const struct action *action);
void ledger_cancel(struct rank *rank);
void ledger_check_flush(const struct rank *origin);
void ledger_check_barrier(const struct rank *rank);
void ledger_clear(struct rank *rank);

/* swap.c: a sparse exchange, checked likewise. */
void swap_start(struct rank *rank, const struct action *action);

/* meeting.c: a step of the backend's barrier, or of its shutdown. Both return whether it is over.
 */
bool meeting_barrier(struct rank *rank);
bool meeting_shutdown(struct rank *rank);

#endif
