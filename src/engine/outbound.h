/* Headers and segments on their way to one peer: runs, their tags, and the link's sends. */
#ifndef RAMIFY_ENGINE_OUTBOUND_H
#define RAMIFY_ENGINE_OUTBOUND_H

#include "engine/buffer.h"
#include "engine/queue.h"
#include "engine/tally.h"
#include "schedule/stripe.h"

enum {
    /* A payload this small adds so little to its header that no window counts it. */
    OUTBOUND_NEGLIGIBLE = 128
};

/* The segments of a message that cross one edge. */
struct stream {
    const struct envelope *envelope;
    int peer;
    uint32_t edge;
    uint64_t order;
    struct stripe stripe; /* if the envelope has a segment size; otherwise the whole message goes */
    uint64_t sent_segments, sent_bytes;

    struct fragment run; /* the latest that was announced */
    uint32_t sent_of_run;
};

struct outbound {
    struct control *control;
    struct window *window;
    struct queue *queue;
    struct engine_counters *counters;
    struct tally *tally;
    uint64_t *tags_in_use;           /* by rank, a bit for each */
    struct departure *batch, **tail; /* what the next outbound_send() hands over */
};

void outbound_init(struct outbound *outbound, struct queue *queue, struct engine_counters *counters,
                   struct tally *tally);
void outbound_destroy(struct outbound *outbound);

/* To the rank of its first stop. The receipt may be NULL. */
void outbound_post_header(struct outbound *outbound, struct record header, struct receipt *receipt);

bool stream_is_finished(const struct stream *stream);

/* Whether segments have been announced that have not been sent. */
bool stream_is_in_run(const struct stream *stream);

/* Tell the peer that no more follows. The tag of a run that this ends is free only once the peer
 * says so, since it has receives to take back. */
void outbound_cut(struct outbound *outbound, const struct stream *stream);
bool outbound_take_free_tag(struct outbound *outbound, int peer, uint64_t tag);

/* These two need a stream that is not finished. */
struct range outbound_next_segment(const struct outbound *outbound, const struct stream *stream);

/* Add that segment to the batch. It holds a reference to the buffer for as long as it reads it. */
void outbound_post_segment(struct outbound *outbound, struct stream *stream, struct buffer *buffer,
                           struct completion done);

/* Hand all packets to the link, and then the batch. */
void outbound_send(struct outbound *outbound);

#endif
