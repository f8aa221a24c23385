/*
 * The payload of an arriving message: which fragments this rank takes, and from whom.
 *
 * Each segment has one source. An edge starts with a relay or with the origin. If its relay stalls
 * or gives up, the edge's remaining segments are asked of the origin, and that relay's are dropped.
 */
#ifndef RAMIFY_ENGINE_ASSEMBLY_H
#define RAMIFY_ENGINE_ASSEMBLY_H

#include "engine/graft.h"
#include "engine/inbound.h"
#include "engine/order.h"

struct assembly;

struct assembler {
    struct inbound *inbound;
    struct order *order;

    /* The owner sets the assembly's buffer at the first fragment, and hears of the last segment. */
    void (*choose_buffer)(struct assembly *assembly);
    void (*whole)(struct assembly *assembly);

    /* Both start as NULL. */
    struct assembly *expected; /* by key */
    struct assembly *relayed;  /* those with edges from relays */
};

/* The owner sets the first group of fields, and zeroes the rest. */
struct assembly {
    struct assembler *assembler;
    const struct envelope *envelope;
    struct message_key key;
    uint64_t tag;
    int priority;
    uint32_t seat;
    struct relay *relay; /* if this rank forwards the segments */
    struct buffer *buffer;

    uint64_t announced, landed; /* bytes */
    uint64_t reach, prefix;     /* the end of what has landed, and of a part known to have no gap */
    struct graft graft;
    struct edge *edges; /* from relays */
    uint32_t edge_count;
    UT_hash_handle hh;
    struct assembly *prev, *next;
};

/* Tell each rank that waits to hear it whether this one wants its segments. */
void assembly_answer_sources(struct assembly *assembly, int parent, const struct header *header,
                             bool is_declined);

/* From now on, take fragments. */
void assembly_expect(struct assembly *assembly);

/* For a message that was declined, in a report to the origin. */
void assembly_ask_origin(struct assembly *assembly);

/* For a header that names this rank as a holder. */
void assembler_take_graft(struct assembler *assembler, struct relayer *relayer,
                          const struct record *header);

bool assembler_take_fragment(struct assembler *assembler, int peer, const struct record *record);
bool assembler_take_cut(struct assembler *assembler, int peer, const struct cut *cut);

/* Once in each tick: leave the relays that have stalled. */
void assembler_sweep(struct assembler *assembler);

#endif
