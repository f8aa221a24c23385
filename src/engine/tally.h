/* The counts that grow with the job's size. Without statistics there is no tally: it is NULL. */
#ifndef RAMIFY_ENGINE_TALLY_H
#define RAMIFY_ENGINE_TALLY_H

#include "engine/message.h"

enum {
    TALLY_FAN_OUTS = 32, /* class n holds more than 2^n recipients, and up to twice as many */
    TALLY_TREES = RAMIFY_TREE_CIRCULANT + 1,
};

struct tally_fan_out {
    uint64_t multicasts[TALLY_TREES]; /* by their outermost schedule */
    uint64_t logical_bytes;
};

/* Payload bytes from this rank to another. */
struct tally_link {
    uint64_t logical_bytes; /* addressed to it */
    uint64_t bytes;         /* handed to it, for whomever */
};

/* In nanoseconds, as sampled at each poll. */
struct tally_times {
    int64_t elapsed;
    int64_t waited;      /* with a receive unfinished */
    int64_t waited_idle; /* and with no task to run */
};

struct tally {
    /* For the engine's user to set. */
    bool grouping_was_off;
    struct tally_times times;
    int64_t opened_at, polled_at, asked_for_work_at;
    bool was_waiting, was_idle;

    struct tally_fan_out fan_outs[TALLY_FAN_OUTS];
    struct tally_link links[]; /* by rank; this rank's own entry means nothing */
};

static inline void tally_message(struct tally *tally, const struct engine_message *message)
{
    for (uint32_t i = 0; tally != NULL && i < message->recipient_count; i++)
        tally->links[message->recipients[i].rank].logical_bytes += message->length;
}

static inline void tally_multicast(struct tally *tally, const struct engine_message *message,
                                   ramify_tree tree)
{
    if (tally == NULL)
        return;

    struct tally_fan_out *fan_out = tally->fan_outs;

    for (uint32_t rest = message->recipient_count - 1; rest > 1; rest /= 2)
        fan_out++;
    fan_out->multicasts[tree]++;
    fan_out->logical_bytes += message->length * message->recipient_count;
}

static inline void tally_sent(struct tally *tally, int peer, uint64_t bytes)
{
    if (tally != NULL)
        tally->links[peer].bytes += bytes;
}

#endif
