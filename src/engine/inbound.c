#include "engine/inbound.h"

#include <limits.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/log.h"
#include "util/memory.h"

/* Receives are posted ahead of their segments, but every poll scans them, and some need a block of
 * their own. A run that is wanted always has two, whatever these limits say. */
enum {
    FEWEST_AHEAD = 2,
    MOST_AHEAD = 32,
    MOST_BYTES_AHEAD = 4 << 20,
    MOST_POSTED = 64,
};

struct inbound_peer {
    struct run *tagged; /* the unfinished runs that have a tag of their own, oldest first */
    uint64_t landed, acknowledged;
    uint32_t ack_interval; /* 0 until the peer names one */
};

struct run {
    struct inbound *inbound;
    int peer;
    struct fragment fragment;
    struct destination destination;
    uint32_t count, posted, landed;
    struct arrival *arrivals; /* in the order of posting */

    /* Receives match in the order of their posting, so a run waits while the former one of its tag
     * takes some back. */
    struct run *successor;
    bool is_blocked, is_recalling, is_cut;

    /* Segments from this one on go to the sink. A run that has one is in transit by itself. */
    uint32_t kept;
    struct buffer sink;
    struct transit transit;

    struct log_subject subject;
    struct run *prev, *next;
    struct run *prev_counted, *next_counted;
};

/* One segment. They may land in any order. */
struct arrival {
    struct run *run;
    uint32_t index;
    struct buffer *buffer;
    struct access access;
    struct arrival *prev, *next;
};

void inbound_init(struct inbound *inbound, struct window *window, struct pool *pool)
{
    *inbound = (struct inbound){
        .control = window->control,
        .window = window,
        .pool = pool,
        .peers = allocate_zeroed((size_t)window->control->link->size, sizeof(*inbound->peers)),
    };
}

void inbound_destroy(struct inbound *inbound)
{
    free(inbound->peers);
}

static int top_priority(const struct inbound *inbound)
{
    const struct run *run;
    int top = INT_MIN;

    DL_FOREACH2 (inbound->counted, run, next_counted)
        top = run->destination.priority > top ? run->destination.priority : top;
    return top;
}

static void count_for_ack(struct inbound *inbound, int peer, uint64_t length, bool is_due)
{
    struct inbound_peer *state = &inbound->peers[peer];
    uint32_t interval = state->ack_interval > 0 ? state->ack_interval : WIRE_FIRST_ACK_INTERVAL;

    state->landed += length + WIRE_RECORD_COST;
    inbound->intake += length + WIRE_RECORD_COST;
    if (!is_due && state->landed - state->acknowledged < interval)
        return;
    state->acknowledged = state->landed;

    struct ack ack = { .landed = state->landed,
                       .intake = inbound->intake,
                       .attention = (float)window_own_attention(inbound->window),
                       .top_priority = top_priority(inbound) };

    control_post(inbound->control, peer, &(struct record){ .kind = RECORD_ACK, .ack = ack }, NULL);
}

void inbound_note_eager(struct inbound *inbound, int peer, uint64_t length)
{
    count_for_ack(inbound, peer, length, false);
}

static void note_landed(struct inbound *inbound, int peer, const struct fragment *fragment,
                        uint64_t length, bool is_last)
{
    if (fragment->ack_interval > 0)
        count_for_ack(inbound, peer, length,
                      is_last && (fragment->flags & FRAGMENT_ACK_AT_END) != 0);
}

static bool has_sink(const struct run *run)
{
    return run->sink.references > 0;
}

static void open_sink(struct run *run, uint32_t kept)
{
    run->kept = kept;
    run->destination.priority = INT_MIN;
    buffer_wrap(&run->sink, run->inbound->pool, NULL, &buffer_sink, run->fragment.length,
                (struct completion){ 0 });
    transit_begin(run->inbound->control->transits, &run->transit, transit_always_ends);
}

static void segment_landed(void *argument);

static void post_receive(struct run *run)
{
    struct link *link = run->inbound->control->link;
    uint32_t index = run->posted++;
    struct buffer *buffer = index < run->kept ? run->destination.buffer : &run->sink;

    log_subject = run->subject;

    struct arrival *arrival = allocate(sizeof(*arrival));
    struct range range = fragment_segment(&run->fragment, index);

    *arrival = (struct arrival){ run, index, buffer, .access = buffer_begin_write(buffer, range) };
    DL_APPEND(run->arrivals, arrival);
    run->inbound->posted++;
    link->receive(link, run->peer, run->fragment.tag, arrival->access.span,
                  (struct completion){ segment_landed, arrival });
}

/* A peer takes a tag again once it has sent all of the former run, which must then match first. */
static bool may_post(const struct run *run)
{
    uint64_t ahead = run->posted - run->landed;

    if (run->successor != NULL || ahead == 0)
        return true;
    return !has_sink(run) &&
           (ahead < FEWEST_AHEAD ||
            (ahead < MOST_AHEAD && ahead * run->fragment.size < MOST_BYTES_AHEAD &&
             run->inbound->posted < MOST_POSTED));
}

static void post_ahead(struct run *run)
{
    while (run != NULL && !run->is_blocked && !run->is_recalling) {
        while (run->posted < run->count && may_post(run))
            post_receive(run);

        struct run *successor = run->successor;

        run->successor = NULL;
        if (successor != NULL)
            successor->is_blocked = false;
        run = successor;
    }
}

static void forget_as_latest(struct run *run)
{
    if (run->destination.latest != NULL && *run->destination.latest == run)
        *run->destination.latest = NULL;
    run->destination.latest = NULL;
}

static void end_if_over(struct run *run)
{
    struct inbound *inbound = run->inbound;

    if (run->landed < run->count || run->is_recalling)
        return;
    forget_as_latest(run);
    if (run->fragment.tag != 0)
        DL_DELETE(inbound->peers[run->peer].tagged, run);
    if (run->fragment.ack_interval > 0)
        DL_DELETE2(inbound->counted, run, prev_counted, next_counted);
    if (has_sink(run))
        transit_end(inbound->control->transits, &run->transit);
    free(run);
}

/* The receives that are still posted have matched, so their segments are on their way. */
static void end_recall(struct run *run)
{
    run->is_recalling = false;
    if (!has_sink(run)) {
        open_sink(run, run->posted);
        forget_as_latest(run);
        run->destination.withdrawn(run->destination.argument, &run->fragment, run->kept);
    }
    if (run->is_cut)
        control_post(run->inbound->control, run->peer,
                     &(struct record){ .kind = RECORD_TAG_FREE, .number = run->fragment.tag },
                     NULL);
    run->is_cut = false;
}

static void drop_arrival(struct arrival *arrival)
{
    struct run *run = arrival->run;

    DL_DELETE(run->arrivals, arrival);
    free(arrival);
    run->inbound->posted--;
    run->inbound->control->has_moved = true;
}

static void receive_recalled(void *argument);

/* The newest goes first, and alone, or a later receive could take an earlier one's segment. */
static void recall_next(struct run *run)
{
    struct link *link = run->inbound->control->link;

    if (run->arrivals != NULL && run->arrivals->prev->index + 1 == run->posted) {
        log_subject = run->subject;
        link->recall(link, run->arrivals->prev,
                     (struct completion){ receive_recalled, run->arrivals->prev });
        return;
    }
    end_recall(run);
    post_ahead(run);
    end_if_over(run);
}

static void receive_recalled(void *argument)
{
    struct arrival *arrival = argument;
    struct run *run = arrival->run;

    buffer_end_access(&arrival->access);
    drop_arrival(arrival);
    run->posted--;
    recall_next(run);
}

static void segment_landed(void *argument)
{
    struct arrival *arrival = argument;
    struct run *run = arrival->run;
    struct inbound *inbound = run->inbound;
    struct range range = { arrival->access.offset, arrival->access.span.length };
    struct destination destination = run->destination;
    struct fragment fragment = run->fragment;
    uint32_t index = arrival->index;
    bool is_kept = index < run->kept, is_last = ++run->landed == run->count;
    int peer = run->peer;

    buffer_end_write(arrival->buffer, &arrival->access);
    drop_arrival(arrival);
    health_note_heard(inbound->window->health, peer);
    if (run->is_recalling && index + 1 == run->posted)
        end_recall(run);
    post_ahead(run);
    end_if_over(run);
    note_landed(inbound, peer, &fragment, range.length, is_last);
    if (is_kept)
        destination.landed(destination.argument, range);
}

void inbound_withdraw(struct run *run)
{
    if (run->is_recalling)
        return;
    run->is_recalling = true;
    recall_next(run);
}

static struct run *latest_with_tag(const struct inbound_peer *state, unsigned tag)
{
    struct run *run, *latest = NULL;

    DL_FOREACH (state->tagged, run)
        if (run->fragment.tag == tag)
            latest = run;
    return latest;
}

bool inbound_take_cut(struct inbound *inbound, int peer, const struct cut *cut)
{
    struct run *run = latest_with_tag(&inbound->peers[peer], cut->tag);

    if (run == NULL || (!has_sink(run) && run->destination.withdrawn == NULL) ||
        run->count < run->fragment.count || cut->sent == 0 || cut->sent >= run->count ||
        cut->sent < run->landed)
        return false;
    run->count = cut->sent;
    run->is_cut = true;
    inbound_withdraw(run);
    return true;
}

/* A run that has a successor has left its sender whole, and can no longer be withdrawn. */
static void follow_former_run(struct inbound_peer *state, struct run *run)
{
    struct run *former = latest_with_tag(state, run->fragment.tag);

    DL_APPEND(state->tagged, run);
    if (former == NULL)
        return;
    if (!former->is_recalling)
        forget_as_latest(former);
    former->successor = run;
    run->is_blocked = true;
    post_ahead(former);
}

static void take_inline(struct inbound *inbound, int peer, const struct record *record,
                        struct destination destination)
{
    struct range range = { record->fragment.offset, record->fragment.size };

    note_landed(inbound, peer, &record->fragment, range.length, true);
    if (destination.buffer == NULL)
        return;
    buffer_write(destination.buffer, range, record->payload);
    destination.landed(destination.argument, range);
}

void inbound_take_fragment(struct inbound *inbound, int peer, const struct record *record,
                           struct destination destination)
{
    const struct fragment *fragment = &record->fragment;
    struct inbound_peer *state = &inbound->peers[peer];

    window_take_attention(inbound->window, peer, fragment->attention);
    if (fragment->ack_interval > 0)
        state->ack_interval = fragment->ack_interval;
    if (destination.latest != NULL && *destination.latest != NULL)
        forget_as_latest(*destination.latest);
    if ((fragment->flags & FRAGMENT_INLINE) != 0) {
        take_inline(inbound, peer, record, destination);
        return;
    }

    struct run *run = allocate(sizeof(*run));

    *run = (struct run){ .inbound = inbound,
                         .peer = peer,
                         .fragment = *fragment,
                         .destination = destination,
                         .count = fragment->count,
                         .kept = fragment->count,
                         .subject = log_subject };
    if (destination.buffer == NULL)
        open_sink(run, 0);
    if (fragment->ack_interval > 0)
        DL_APPEND2(inbound->counted, run, prev_counted, next_counted);
    if (fragment->tag != 0 && destination.latest != NULL)
        *destination.latest = run;
    if (fragment->tag != 0)
        follow_former_run(state, run);
    post_ahead(run);
}
