#include "engine/outbound.h"

#include <stdlib.h>

#include "engine/message.h"
#include "util/log.h"
#include "util/memory.h"

enum {
    /* After this many segments, a direct send takes the size that suits the link by then. */
    LONGEST_DIRECT_RUN = 4,

    /* An exchange goes on at a rank that has no memory for one of its messages, and the link needs
     * room for a whole segment to consume it. Those payloads are contiguous, so cuts are cheap. */
    LARGEST_EXCHANGED_SEGMENT = 4 << 20,
};

/* One segment. It also waits for its fragment header, so that a send which has completed leaves
 * nothing behind that needs further polls. */
struct departure {
    struct outbound *outbound;
    int peer;
    unsigned tag, unsent_parts;
    struct range range;
    struct buffer *buffer; /* NULL once it is no longer read */
    struct access access;
    struct receipt announcement;
    struct completion done;
    struct log_subject subject;
    struct departure *next;
};

static struct link *link_of(const struct outbound *outbound)
{
    return outbound->control->link;
}

void outbound_init(struct outbound *outbound, struct queue *queue, struct engine_counters *counters,
                   struct tally *tally)
{
    *outbound = (struct outbound){ .control = queue->window->control,
                                   .window = queue->window,
                                   .queue = queue,
                                   .counters = counters,
                                   .tally = tally,
                                   .tail = &outbound->batch };
    outbound->tags_in_use = allocate_zeroed((size_t)link_of(outbound)->size, sizeof(uint64_t));
}

void outbound_destroy(struct outbound *outbound)
{
    free(outbound->tags_in_use);
}

static void count_sent(struct outbound *outbound, int peer, const struct envelope *envelope,
                       uint64_t bytes)
{
    if (peer == link_of(outbound)->rank || !channel_is_counted(envelope->channel))
        return;
    outbound->counters->sent_bytes += bytes;
    tally_sent(outbound->tally, peer, bytes);
    if (envelope->origin != link_of(outbound)->rank)
        outbound->counters->relayed_bytes += bytes;
}

void outbound_post_header(struct outbound *outbound, struct record header, struct receipt *receipt)
{
    struct envelope *envelope = &header.header.envelope;
    int peer = header.header.route->rank;

    log_set_subject(peer, header.header.route->tag);
    envelope->flags &= ~(uint32_t)ENVELOPE_WANTS_ACK;
    if (envelope_has(envelope, ENVELOPE_EAGER)) {
        count_sent(outbound, peer, envelope, envelope->length);
        if (envelope->length > OUTBOUND_NEGLIGIBLE && window_wants_acks(outbound->window, peer)) {
            envelope->flags |= ENVELOPE_WANTS_ACK;
            window_note_eager(outbound->window, peer, envelope->length);
        }
    }
    control_post(outbound->control, peer, &header, receipt);
}

bool stream_is_finished(const struct stream *stream)
{
    if (stream->envelope->segment_size > 0)
        return stream->sent_segments == stream->stripe.count;
    return stream->sent_bytes == stream->envelope->length;
}

static uint32_t at_most(uint64_t count, uint32_t limit)
{
    return count < limit ? (uint32_t)count : limit;
}

static struct fragment plan_run(const struct outbound *outbound, const struct stream *stream)
{
    const struct stripe *stripe = &stream->stripe;
    uint64_t size = stream->envelope->segment_size;
    struct fragment run = { .order = stream->order,
                            .length = stream->envelope->length,
                            .origin = stream->envelope->origin,
                            .edge = (uint8_t)stream->edge };

    if (size > 0) {
        run.offset = stripe_segment(stripe, stream->sent_segments) * size;
        run.stride = stripe->stride * size;
        run.count = at_most(stripe->count - stream->sent_segments, WIRE_LONGEST_RUN);
    } else {
        uint64_t rest = stream->envelope->length - stream->sent_bytes;

        size = window_segment_size(outbound->window, stream->peer, rest);
        if (stream->envelope->channel >= ENGINE_FIRST_RESERVED_CHANNEL)
            size = at_most(size, LARGEST_EXCHANGED_SEGMENT);
        run.offset = stream->sent_bytes;
        run.stride = size;
        run.count = at_most((rest + size - 1) / size, LONGEST_DIRECT_RUN);
    }
    run.size = (uint32_t)size;
    return run;
}

bool stream_is_in_run(const struct stream *stream)
{
    return stream->sent_of_run < stream->run.count;
}

void outbound_cut(struct outbound *outbound, const struct stream *stream)
{
    struct cut cut = { stream->order, stream->envelope->origin, stream->edge,
                       stream_is_in_run(stream) ? stream->run.tag : 0, stream->sent_of_run };

    control_post(outbound->control, stream->peer, &(struct record){ RECORD_CUT, .cut = cut }, NULL);
}

bool outbound_take_free_tag(struct outbound *outbound, int peer, uint64_t tag)
{
    if (tag >= LINK_MOST_TAGS || (outbound->tags_in_use[peer] & UINT64_C(1) << tag) == 0)
        return false;
    outbound->tags_in_use[peer] &= ~(UINT64_C(1) << tag);
    return true;
}

struct range outbound_next_segment(const struct outbound *outbound, const struct stream *stream)
{
    if (stream_is_in_run(stream))
        return fragment_segment(&stream->run, stream->sent_of_run);

    struct fragment run = plan_run(outbound, stream);

    return fragment_segment(&run, 0);
}

/* Returns the shared tag 0 if there is no other. */
static uint16_t take_tag(struct outbound *outbound, int peer)
{
    for (unsigned tag = 1; tag < link_of(outbound)->tags; tag++)
        if ((outbound->tags_in_use[peer] & UINT64_C(1) << tag) == 0) {
            outbound->tags_in_use[peer] |= UINT64_C(1) << tag;
            return (uint16_t)tag;
        }
    return 0;
}

static void announce_run(struct outbound *outbound, struct stream *stream,
                         struct departure *departure)
{
    struct record record = { .kind = RECORD_FRAGMENT, .fragment = plan_run(outbound, stream) };
    struct fragment *run = &record.fragment;
    struct range first = fragment_segment(run, 0);
    unsigned char payload[WIRE_EAGER_LIMIT];

    if (first.length <= WIRE_EAGER_LIMIT && departure->buffer->form != BUFFER_ON_DEVICE) {
        run->flags = FRAGMENT_INLINE;
        run->size = (uint32_t)first.length;
        buffer_read(departure->buffer, first, payload);
        record.payload = payload;
    } else if (run->count > 1) {
        run->tag = take_tag(outbound, stream->peer);
    }
    if (run->tag == 0)
        run->count = 1;
    window_describe(outbound->window, stream->peer, run);
    departure->unsent_parts++;
    control_post(outbound->control, stream->peer, &record, &departure->announcement);
    stream->run = *run;
    stream->sent_of_run = 0;
}

static void part_sent(void *argument)
{
    struct departure *departure = argument;
    struct outbound *outbound = departure->outbound;

    outbound->control->has_moved = true;
    if (--departure->unsent_parts > 0)
        return;
    window_note_completed(outbound->window, departure->peer, departure->range.length);
    queue_wake(outbound->queue, departure->peer);
    completion_run(departure->done);
    free(departure);
}

/* As early as can be, because a relay's own receive waits for it. */
static void release_buffer(struct departure *departure)
{
    if (departure->buffer != NULL)
        buffer_unref(departure->buffer);
    departure->buffer = NULL;
}

static void segment_sent(void *argument)
{
    struct departure *departure = argument;

    buffer_end_access(&departure->access);
    release_buffer(departure);
    part_sent(departure);
}

void outbound_post_segment(struct outbound *outbound, struct stream *stream, struct buffer *buffer,
                           struct completion done)
{
    struct departure *departure = allocate(sizeof(*departure));

    *departure = (struct departure){ .outbound = outbound,
                                     .peer = stream->peer,
                                     .buffer = buffer_ref(buffer),
                                     .announcement.sent = { part_sent, departure },
                                     .done = done,
                                     .subject = log_subject };
    if (!stream_is_in_run(stream))
        announce_run(outbound, stream, departure);
    departure->tag = stream->run.tag;
    departure->range = fragment_segment(&stream->run, stream->sent_of_run++);
    if ((stream->run.flags & FRAGMENT_INLINE) == 0) {
        departure->unsent_parts++;
        *outbound->tail = departure;
        outbound->tail = &departure->next;
    } else {
        release_buffer(departure);
    }
    if (!stream_is_in_run(stream))
        outbound->tags_in_use[stream->peer] &= ~(UINT64_C(1) << stream->run.tag);
    stream->sent_segments++;
    stream->sent_bytes += departure->range.length;
    window_note_sent(outbound->window, stream->peer, stream->envelope->segment_size,
                     departure->range.length);
    count_sent(outbound, stream->peer, stream->envelope, departure->range.length);
}

/* With its fragment header ahead of it, a segment can land in place instead of in MPI's buffers. */
void outbound_send(struct outbound *outbound)
{
    struct link *link = link_of(outbound);

    control_send(outbound->control);
    outbound->control->has_moved |= outbound->batch != NULL;
    for (struct departure *departure = outbound->batch; departure != NULL;
         departure = departure->next) {
        log_subject = departure->subject;
        departure->access = buffer_begin_read(departure->buffer, departure->range);
        link->send(link, departure->peer, departure->tag, departure->access.span,
                   (struct completion){ segment_sent, departure });
        if (departure->access.staged_in != NULL)
            release_buffer(departure);
    }
    outbound->batch = NULL;
    outbound->tail = &outbound->batch;
}
