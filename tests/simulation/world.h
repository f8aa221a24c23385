/* The ranks of one simulation, and what its parts share. */
#ifndef RAMIFY_TESTS_WORLD_H
#define RAMIFY_TESTS_WORLD_H

#include "exchange/exchanger.h"
#include "simulation/script.h"
#include "support/network.h"

#define REQUIRE(condition) ((condition) ? (void)0 : world_fail(#condition, __FILE__, __LINE__))

enum mishap {
    MISHAP_NONE,
    MISHAP_BUSY,  /* it stalls often, and for long */
    MISHAP_SLOW,  /* it runs one tick in ten */
    MISHAP_PAUSE, /* it stops, and resumes by itself */
    MISHAP_STOP,  /* until all others have had what they can get without it */
    MISHAPS,
};

enum {
    HALOS = 3 /* patterns at a time */
};

struct rank {
    int number;
    struct engine *engine; /* NULL once it has shut down */
    struct exchanger *exchanger;
    struct space space;
    struct engine_counters counters;

    size_t next_action;
    unsigned computed_ticks;
    bool is_blocked;     /* until a completion */
    uint64_t unfinished; /* sends, receives and exchanges */
    uint64_t exchanges;  /* of those */

    /* mishap.c */
    enum mishap mishap;
    uint64_t steps_to_mishap, stalled_ticks;
    bool is_stopped;

    /* ledger.c */
    const struct action *blocking_send;
    bool may_overdraw; /* it has waited for something while a sender was blocked on it */
    struct pairing *pairings;
    struct receive *receives;
    uint64_t unfinished_eager_sends;
    uint64_t held_bytes; /* unmatched here, though their send has completed */
    unsigned warnings;

    struct swap *asked; /* swap.c */

    /* halo.c */
    struct halo *halos[HALOS];
    int halo_steps;

    /* meeting.c */
    int stage;
    uint64_t meetings, barriers, activity;
    bool is_meeting, is_waiving, has_waived;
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
bool ledger_awaits_header(const struct rank *rank);

/* Whether a receive is unfinished although its message is sent, and no stopped rank is to blame. */
bool ledger_is_held_up(const struct rank *rank);
void ledger_clear(struct rank *rank);

/* mishap.c: ranks that stall, stop and lag. */
void mishap_draw(void);
bool mishap_lets_run(struct rank *rank);
void mishap_note_step(struct rank *rank);

/* When nothing has happened for a while. Returns whether the stopped ranks have resumed. */
bool mishap_resume_if_due(void);

/* swap.c: a sparse exchange, checked likewise. */
void swap_start(struct rank *rank, const struct action *action);
bool swap_answer(struct rank *rank); /* returns whether there were questions */

/* halo.c: some steps with persistent patterns. The first returns whether they are all done. */
bool halo_perform(struct rank *rank, const struct action *action);
void halo_clear(struct rank *rank); /* after the exchanger has gone */

/* meeting.c: a step of the backend's barrier, or of its shutdown. All return whether it is over.
 */
bool meeting_plain(struct rank *rank); /* one that the engine does not see */
bool meeting_barrier(struct rank *rank);
bool meeting_shutdown(struct rank *rank);

#endif
