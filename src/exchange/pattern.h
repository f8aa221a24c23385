/*
 * Persistent patterns while they run, under the engine's rules. pattern_setup.h lays one out.
 *
 * Both ends of every transfer know it beforehand, so it needs no header: it is a direct segment, or
 * goes through a mailbox on one host. Values pass through six banks. Between hosts, short transfers
 * are merged by a gateway on each:
 *
 *     OWNED => GATHERED, OUTGOING => INCOMING, SCATTERED => GHOSTS
 *
 * The others go from OWNED straight to GHOSTS. A run in reverse takes the same steps backwards.
 */
#ifndef RAMIFY_EXCHANGE_PATTERN_H
#define RAMIFY_EXCHANGE_PATTERN_H

#include <stdatomic.h>

#include "engine/engine.h"
#include "engine/fence.h"
#include "exchange/mailbox.h"
#include "util/hash.h"
#include "util/vector.h"

enum pattern_direction {
    PATTERN_FORWARD,
    PATTERN_REVERSE,
    PATTERN_DIRECTIONS,
};

enum bank_name {
    BANK_OWNED,
    BANK_GATHERED,
    BANK_OUTGOING,
    BANK_INCOMING,
    BANK_SCATTERED,
    BANK_GHOSTS,
    BANKS,
};

/* Each has its own tag in each direction. */
enum lane {
    LANE_STRAIGHT,
    LANE_UP,
    LANE_ACROSS,
    LANE_DOWN,
    PATTERN_LANES,
};

#define PATTERN_NOT_IN_PLACE SIZE_MAX

/* One transfer. Its peer has a slice of the same lane and length. */
struct slice {
    struct bank *bank;
    int peer;
    enum lane lane;
    size_t offset, length;
    size_t in_place; /* where its bytes lie together in the program's array */
    size_t relayed_bytes[PATTERN_DIRECTIONS]; /* of other ranks, where it is sent */
    bool is_pending, awaits_token;

    bool is_shared; /* it goes through these, and not the link */
    struct mailbox mailboxes[PATTERN_DIRECTIONS];

    /* While it waits for its mailbox. */
    bool is_sent;
    void *bytes;
    struct slice *prev, *next;
};

/* From one of a gateway's banks to the next. */
struct move {
    size_t from, to, length;
};

struct bank {
    struct pattern *pattern;
    unsigned char *bytes;
    size_t length;
    UT_array slices;
    UT_array moves; /* in GATHERED and INCOMING */
    size_t awaited; /* slices */
};

/* The values that this rank has in common with one other, at one end of the pattern. */
struct share {
    int peer, next_rank; /* which is the gateway on this host, or else the peer */
    size_t first, count; /* of its side's indices */
    size_t offset;       /* in its side's bank */
    bool is_relayed;
    bool is_run; /* its indices count up */
};

struct side {
    UT_array shares; /* by rank */
    size_t *indices;
};

static inline struct share *side_share(const struct side *side, size_t position)
{
    return (struct share *)(void *)side->shares.d + position;
}

/* Whether it travels from, or into, the program's array. */
static inline bool share_is_in_place(const struct share *share)
{
    return share->is_run && !share->is_relayed;
}

/* How often a rank has started a pattern. */
struct pattern_note {
    uint64_t number, starts[PATTERN_DIRECTIONS];
    uint64_t is_final;
};

struct pattern {
    /* Fixed by the setup. Any thread may read them afterwards. */
    size_t element_size;
    struct side owned, ghosts;
    struct bank banks[BANKS];
    UT_array peers;    /* of the slices, each once */
    UT_array mappings; /* of shared memory; any that this rank provides comes first */
    size_t longest_slice;
    bool is_gateway;

    atomic_bool is_orphan; /* its exchanger is gone */

    struct patterns *patterns;
    uint64_t number, slot;
    UT_hash_handle hh;
    uint64_t starts[PATTERN_DIRECTIONS];
    struct pattern_note heard;
    int heard_from;

    /* While it runs. */
    enum pattern_direction direction;
    size_t pending;
    struct completion done;
    struct transit transit;
    struct engine_wait wait;
    struct pattern *prev, *next; /* until it has told its peers that it waits */
};

/* An exchanger's. Empty when zeroed, but for the first two. */
struct patterns {
    struct engine *engine;
    struct engine_parts parts;
    struct pattern *by_slot, *silent;
    struct slice *at_mailboxes;
    uint64_t next_number;
    size_t running;
    bool has_moved, is_closed;
};

/* How many patterns can exist at a time. */
uint64_t patterns_capacity(const struct patterns *patterns);

/* Skip so many numbers, and give the pattern the next one in place of any that it has. Returns how
 * many more to skip, if that number's tags are in use here. All ranks must make the same calls. */
uint64_t pattern_enrol(struct patterns *patterns, struct pattern *pattern, uint64_t skipped);

/* One run at a time. `done` must not free the pattern. The values that are not in place must be in
 * the first bank, and will be in the last. In reverse, none lands in place. */
void pattern_start(struct pattern *pattern, enum pattern_direction direction, const void *from,
                   void *to, struct completion done);

/* Advance the running patterns, and nothing else. Returns whether anything happened. */
bool patterns_poll(struct patterns *patterns);

/* For a pattern that is not running. Its peers end the job if they start it more often. */
void pattern_withdraw(struct pattern *pattern);

void pattern_report(const struct pattern *pattern, double age, struct report *report);

/* For the exchanger. After the close, no pattern starts. */
bool patterns_advance(struct patterns *patterns);
void patterns_read(struct patterns *patterns, int origin, const void *bytes, size_t length);
void patterns_close(struct patterns *patterns);
void patterns_destroy(struct patterns *patterns);

#endif
