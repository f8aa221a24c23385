#include "engine/inbound.h"

#include <limits.h>
#include <stdlib.h>

#include <utlist.h>

#include "util/log.h"
#include "util/memory.h"

/* Receives are posted ahead of their segments, but every poll scans them, and some need a block of
 * their own. A run always has two, whatever these limits say. */
enum {
    FEWEST_AHEAD = 2,
    MOST_AHEAD = 32,
    MOST_BYTES_AHEAD = 4 << 20,
    MOST_POSTED = 256,
};

struct inbound_peer {
    struct run *unposted; /* those with receives left to post: at most one for each tag */
    uint64_t landed, acknowledged;
    uint32_t ack_interval; /* 0 until the peer names one */
};

struct run {
    struct inbound *inbound;
    int peer;
    struct fragment fragment;
    struct destination destination;
    uint32_t posted, landed;
    struct log_subject subject;
    struct run *prev, *next;
    struct run *prev_counted, *next_counted;
};

/* One segment. They may land in any order. */
struct arrival {
    struct run *run;
    struct access access;
};

void inbound_init(struct inbound *inbound, struct window *window)
{
    *inbound = (struct inbound){
        .control = window->control,
        .window = window,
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
    if (!is_due && state->landed - state->acknowledged < interval)
        return;
    state->acknowledged = state->landed;

    struct ack ack = { .landed = state->landed,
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

static void segment_landed(void *argument);

static void post_receive(struct run *run)
{
    struct inbound *inbound = run->inbound;
    struct link *link = inbound->control->link;
    struct buffer *buffer = run->destination.buffer;

    log_subject = run->subject;

    struct arrival *arrival = allocate(sizeof(*arrival));
    struct range range = fragment_segment(&run->fragment, buffer->length, run->posted++);

    *arrival = (struct arrival){ run, buffer_begin_write(buffer, range) };
    inbound->posted++;
    link->receive(link, run->peer, run->fragment.tag, arrival->access.span,
                  (struct completion){ segment_landed, arrival });
    if (run->posted == run->fragment.count)
        DL_DELETE(inbound->peers[run->peer].unposted, run);
}

static bool may_post(const struct run *run)
{
    uint64_t ahead = run->posted - run->landed;

    return ahead < FEWEST_AHEAD ||
           (ahead < MOST_AHEAD && ahead * run->fragment.size < MOST_BYTES_AHEAD &&
            run->inbound->posted < MOST_POSTED);
}

static void post_ahead(struct run *run)
{
    while (run->posted < run->fragment.count && may_post(run))
        post_receive(run);
}

static void segment_landed(void *argument)
{
    struct arrival *arrival = argument;
    struct run *run = arrival->run;
    struct range range = { arrival->access.offset, arrival->access.span.length };
    bool is_last = ++run->landed == run->fragment.count;

    buffer_end_write(run->destination.buffer, &arrival->access);
    free(arrival);
    run->inbound->posted--;
    if (is_last && run->fragment.ack_interval > 0)
        DL_DELETE2(run->inbound->counted, run, prev_counted, next_counted);
    note_landed(run->inbound, run->peer, &run->fragment, range.length, is_last);
    post_ahead(run);
    run->destination.landed(run->destination.argument, range);
    if (is_last)
        free(run);
}

/* A peer takes a tag again once it has sent all of the former run, which then matches first. */
static void post_former_run(struct inbound_peer *state, unsigned tag)
{
    struct run *former;

    DL_SEARCH_SCALAR(state->unposted, former, fragment.tag, tag);
    while (former != NULL && former->posted < former->fragment.count)
        post_receive(former);
}

void inbound_take_fragment(struct inbound *inbound, int peer, const struct record *record,
                           struct destination destination)
{
    const struct fragment *fragment = &record->fragment;
    struct inbound_peer *state = &inbound->peers[peer];

    window_take_attention(inbound->window, peer, fragment->attention);
    if (fragment->ack_interval > 0)
        state->ack_interval = fragment->ack_interval;
    if ((fragment->flags & FRAGMENT_INLINE) != 0) {
        struct range range = { fragment->offset, fragment->size };

        buffer_write(destination.buffer, range, record->payload);
        note_landed(inbound, peer, fragment, range.length, true);
        destination.landed(destination.argument, range);
        return;
    }

    struct run *run = allocate(sizeof(*run));

    *run = (struct run){ inbound, peer, *fragment, destination, .subject = log_subject };
    post_former_run(state, fragment->tag);
    DL_APPEND(state->unposted, run);
    if (fragment->ack_interval > 0)
        DL_APPEND2(inbound->counted, run, prev_counted, next_counted);
    post_ahead(run);
}
