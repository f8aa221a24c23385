/* An epoch is one exchange while it runs, numbered in its space. The exchanger's parts share it. */
#ifndef RAMIFY_EXCHANGE_EPOCH_H
#define RAMIFY_EXCHANGE_EPOCH_H

#include <stdatomic.h>

#include "engine/fence.h"
#include "exchange/exchanger.h"
#include "exchange/overlay.h"
#include "exchange/pattern.h"
#include "exchange/protocol.h"
#include "util/hash.h"

/* An overlay, and who uses it. */
struct shared_overlay {
    uint64_t space;
    unsigned references;
    struct overlay *overlay;
    struct shared_overlay *prev, *next;
};

/* A rank that has to do with a manifest which is not in a bundle. */
struct mention {
    int rank;
    struct mention *next;
};

/* A segment on the direct tag. */
struct direct_transfer {
    struct epoch *epoch;
    int rank;
    bool is_send, is_dropped, is_done;
    struct span span;
    struct direct_transfer *prev, *next;
};

/* Direct messages that have no room are received here, one at a time. Until then its pages stay
 * untouched. */
struct sink {
    void *bytes;
    size_t size;
    bool is_busy;
};

/* How far the search for unknown senders has come. */
struct discovery {
    struct shared_overlay *shared; /* NULL unless it is going on */
    struct engine_wait wait;
    struct load *loads; /* by outlet */
    bool *has_come;     /* by inlet */
    unsigned inlets_done, outlets_done;
    size_t bundled_bytes; /* of this rank's own manifests */

    /* Either of a notice and its manifest may come first. */
    struct mention *notices, *manifests;
    int64_t missing_manifests;
};

/* It lies in its exchange's arena. */
struct epoch {
    struct epoch_key key;
    struct exchanger *exchanger;
    UT_hash_handle hh;

    struct exchange *exchange;
    struct space space;
    struct completion done;
    uint64_t references; /* sends and receives, and the known senders or the discovery */

    struct known_sender *senders; /* by their rank in the engine */
    size_t sender_count;
    struct discovery discovery;
    struct payload_receive *payloads;

    struct direct_transfer *directs, *unposted; /* the receives come last */
    size_t direct_arrivals, directs_pending;
    struct transit *transit;
    struct epoch *prev, *next; /* until all its direct transfers are posted */
};

struct exchanger {
    struct engine *engine;
    struct engine_parts parts;
    struct epoch *epochs;      /* that are running */
    struct epoch placeholder;  /* among those, since an empty table is freed */
    struct history *histories; /* by space */
    struct protocol_message *unread;
    struct known_sender *unasked;    /* in the order in which the waits for them began */
    struct shared_overlay *overlays; /* the latest to be used is the first */
    struct epoch *direct_queue;      /* in the order of their start */
    size_t directs_running;          /* epochs */
    struct sink sink;
    struct patterns patterns;
    _Atomic uint64_t activity, holds;
    bool is_closing, starts_no_more, has_moved, has_posted;
};

/* A payload on its way through the engine. */
struct payload_receive {
    struct engine_receive receive;
    struct epoch *epoch; /* NULL once it has landed */
    int source;
    void *target;
    uint64_t length;
    struct payload_receive *next;
};

static inline int epoch_engine_rank(const struct epoch *epoch, int rank)
{
    return epoch->space.members != NULL ? epoch->space.members[rank] : rank;
}

static inline void *epoch_take(const struct epoch *epoch, size_t size)
{
    return arena_take(&epoch->exchange->arena, size);
}

/* epoch.c. A new epoch has one reference. */
struct epoch *epoch_create(struct exchanger *exchanger, struct epoch_key key,
                           const struct space *space, struct exchange *exchange,
                           struct completion done);
struct epoch *epoch_find(struct exchanger *exchanger, struct epoch_key key);

/* Take a reference, which the completion releases. Releasing the last ends the epoch, which may be
 * freed at once. */
struct completion epoch_retain(struct epoch *epoch);
void epoch_release(void *epoch);

unsigned epoch_flags(const struct epoch *epoch);

/* A message of this length from this rank, in the arena. It is filled in up to the source. */
struct protocol_head *epoch_compose(const struct epoch *epoch, enum protocol_kind kind,
                                    size_t length);

/* The message lies in the arena. */
void epoch_post(struct epoch *epoch, int rank, struct protocol_head *head, size_t length);

/* dispatch.c: send the manifests and payloads. */
void dispatch_parcels(struct epoch *epoch);

/* intake.c. The manifest is valid, and lies in the arena. */
void intake_start(struct epoch *epoch);
void intake_read(struct epoch *epoch, struct protocol_head *manifest);

/* For a delivery that is not empty. If there is no memory for it, it is marked as dropped. */
void intake_find_room(struct epoch *epoch, struct delivery *delivery, void *inline_data);

/* senders.c. The wait needs intake_start() first, and those that end it need a reference. */
void senders_await(struct epoch *epoch);
void senders_note_manifest(struct epoch *epoch, int origin);
void senders_read_answer(struct epoch *epoch, int origin, enum protocol_answer answer);
void senders_give_up(struct epoch *epoch);
void senders_flag_awaited(const struct epoch *epoch, bool ranks[]);

/* Send the queries that are due, and return whether there were any. */
bool senders_ask(struct exchanger *exchanger);

/* discovery.c. After the start, hand it each of this rank's manifests, and then let it advance. */
void discovery_start(struct epoch *epoch);
void discovery_send(struct epoch *epoch, struct protocol_head *manifest, size_t length);
void discovery_advance(struct epoch *epoch);
void discovery_read_bundle(struct epoch *epoch, struct protocol_head *bundle, size_t length);
void discovery_note_manifest(struct epoch *epoch, int source);
void discovery_give_up(struct epoch *epoch);
void discovery_destroy(struct exchanger *exchanger);

/* direct.c. An epoch that may have direct transfers joins the queue at its start, and its turn can
 * come once its discovery has ended. Sends are added in the order of their manifests. */
void direct_join_queue(struct epoch *epoch);
void direct_add_send(struct epoch *epoch, const struct parcel *parcel);
void direct_note_discovered(struct epoch *epoch);
void direct_give_up(struct epoch *epoch);

/* stray.c: reads a valid message that has no epoch. */
void stray_read(struct engine *engine, struct protocol_message *message, bool has_ended);

#endif
