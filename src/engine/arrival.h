/* A message reaching this rank: its chunks land, go on to others, and fill the receive. */
#ifndef RAMIFY_ENGINE_ARRIVAL_H
#define RAMIFY_ENGINE_ARRIVAL_H

#include "engine/outbox.h"
#include "engine/transit.h"
#include "util/hash.h"

/* With the budget. */
enum standing {
    STANDING_NONE,
    STANDING_CHARGED,
    STANDING_DECLINED,
};

/* It lives until it is both matched and whole. */
struct arrival {
    struct engine *engine;
    struct transit transit;
    struct envelope envelope;
    uint64_t tag;
    int priority;

    enum standing standing;
    struct arrival *prev_declined, *next_declined;
    double waits_since;

    struct message_key key;      /* with the origin's rank */
    UT_hash_handle as_expected;  /* while notices are due */
    UT_hash_handle as_premature; /* while earlier headers are missing */
    struct arrival *prev, *next; /* while it waits for a receive */

    uint64_t chunk_count, announced, landed;
    bool discarding, is_cut; /* the chunks now coming were declined, and must be fetched again */
    bool is_shelved;         /* they have passed, and it is not in transit until it is fetched */
    struct store *store;
    struct spread *spread; /* if it has chunks to pass on */

    struct engine_receive *receive; /* NULL until matched */
    unsigned char *target;
    struct receipt answer; /* to a synchronous send */
    bool answering;

    unsigned char tail[]; /* a payload that rode in the header, or a bit for each announced chunk */
};

/* Handle a RECORD_HEADER: relaying starts at once. The caller sees to the matching. */
struct arrival *arrival_create(struct engine *engine, const struct record *header);

/* Whether the header is all that there is to its message, and what to do with one that has matched
 * at once: that needs no arrival. */
bool header_is_whole(const struct record *header);
void header_deliver(struct engine *engine, const struct record *header,
                    struct engine_receive *receive);

/* The arrival that a notice names, if it has a chunk to come. */
struct arrival *arrival_find(struct engine *engine, const struct reference *reference);

/* Handle a RECORD_NOTICE. Fails if the message has no such chunk. */
bool arrival_take_notice(struct arrival *arrival, int sender, const struct reference *reference,
                         const void *payload);

/* Handle a RECORD_CUT. Fails unless the message was declined, and ends here. */
bool arrival_take_cut(struct arrival *arrival);

/* Tell the header's sender whether the message is declined. */
void arrival_answer(struct arrival *arrival, struct peer *sender);

/* Ask for a message that is declined no longer, if its first chunks have all passed. */
void arrival_fetch_if_due(struct arrival *arrival);

/* The remark may be NULL. */
void arrival_report(const struct arrival *arrival, double now, const char *remark,
                    struct report *report);

/* These three take the arrival. */
void arrival_deliver(struct arrival *arrival, struct engine_receive *receive);
void arrival_answer_flush(struct arrival *arrival);
void arrival_destroy(struct arrival *arrival);

#endif
