/* The life of one edge of a send: one transition table, for own messages and relayed ones. */
#ifndef RAMIFY_ENGINE_FLOW_H
#define RAMIFY_ENGINE_FLOW_H

#include "engine/answer.h"
#include "engine/hold.h"
#include "engine/outbound.h"
#include "engine/source.h"
#include "util/hash.h"

enum flow_state {
    FLOW_AWAITS_CTS,
    FLOW_AWAITS_DATA,   /* its next segment has not landed here yet */
    FLOW_AWAITS_MEMORY, /* for a packed copy */
    FLOW_QUEUED,
    FLOW_LEAVES_QUEUE, /* it was dropped, and is done at its turn */
    FLOW_DONE,         /* all is handed over, or the peer gets it another way */
    FLOW_STATES,
};

enum flow_event {
    FLOW_CLEARED,
    FLOW_DROPPED,
    FLOW_DATA_LANDED,
    FLOW_MEMORY_FREED,
    FLOW_TURN,
    FLOW_EVENTS,
};

/* What all flows share. */
struct scheduler {
    struct outbound *outbound;
    struct staging staging;
    struct heap awaiting_memory; /* of tickets */
    struct transfer *idle;       /* those that keep a packed copy only for a CTS, oldest first */
    struct transfer *packed;     /* those that have had a packed copy */
    uint64_t last_age_rank;
};

/* The flows of one message on this rank. It ends when its last reference goes. */
struct transfer {
    struct scheduler *scheduler;
    struct envelope envelope;
    struct source source;
    uint64_t age_rank;
    struct flow *flows;
    uint32_t flow_count;
    uint32_t counts[FLOW_STATES]; /* of flows */
    uint32_t segments;            /* that the link has */
    bool is_whole;                /* at a relay */
    bool shuns_copies;            /* at a relay that receives into a device */
    bool is_pinned;               /* its packed copy must stay */
    bool awaits_stalled;          /* it does so for a rank that has stalled */
    uint64_t references;
    struct completion ended;
    struct transfer *prev, *next;               /* while it is idle; `prev` is NULL otherwise */
    struct transfer *prev_packed, *next_packed; /* likewise */
};

struct flow {
    struct queue_item item; /* first, for the heaps */
    struct transfer *transfer;
    enum flow_state state;
    struct stream stream;
    uint64_t tag;      /* for messages to the user */
    uint32_t segments; /* that the link has */
    bool has_answered; /* false only while an answer is awaited */
    bool goes_last;    /* in its message, because its peer is slow */
    struct receipt header;
    struct ticket *ticket; /* while it awaits memory */
    struct flow *prev, *next;

    /* At the origin. */
    struct hold hold;

    /* At a relay. */
    struct answer_key key;
    bool is_suspected;
    uint64_t queued_mark; /* one more than the segments it had sent, if the latest tick found it
                             queued */
    UT_hash_handle hh;
};

void scheduler_init(struct scheduler *scheduler, struct outbound *outbound, struct pool *pool,
                    uint64_t relay_limit);
void scheduler_destroy(struct scheduler *scheduler);

/* Give each flow its turn while the windows are open. */
void scheduler_run(struct scheduler *scheduler);

/* Once in each tick. */
void scheduler_sweep(struct scheduler *scheduler);

/* It starts with one reference. `ended` must destroy it, which closes its source. */
void transfer_init(struct transfer *transfer, struct scheduler *scheduler,
                   const struct envelope *envelope, struct completion ended);
void transfer_destroy(struct transfer *transfer);
void transfer_ref(struct transfer *transfer);
void transfer_unref(void *transfer);

/* All segments have landed. A user's buffer is given back as soon as the limit allows. */
void transfer_note_whole(struct transfer *transfer);

void transfer_pin(struct transfer *transfer, bool is_pinned);

/* It starts by awaiting a CTS, and holds a reference until it is done. A stream that gets no
 * stripe carries nothing. */
struct flow *flow_create(struct transfer *transfer, struct seat to, uint64_t tag,
                         const struct stripe *stripe);

/* Whether it will send nothing more. */
bool flow_is_over(const struct flow *flow);

/* An event that means nothing in the flow's state is ignored. */
void flow_handle(struct flow *flow, enum flow_event event);

#endif
