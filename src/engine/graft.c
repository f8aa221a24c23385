#include "engine/graft.h"

/* Half of the limit stays for the relays of multicasts, whose own receives depend on it. */
static bool can_serve(const struct scheduler *scheduler, const struct header *header)
{
    const struct stop *first = &header->route[1];

    return scheduler->staging.copied + header->envelope.length <= scheduler->staging.limit / 2 &&
           !queue_has_precedent(scheduler->outbound->queue, first->rank, first->priority);
}

void graft_open(struct graft *graft, struct relayer *relayer, const struct record *header)
{
    const struct envelope *envelope = &header->header.envelope;
    bool serves =
        graft != NULL && graft->segment_size == 0 && can_serve(relayer->scheduler, &header->header);
    struct relay *relay = relay_open(relayer, header, !serves, false);

    if (!serves)
        return;
    *graft = (struct graft){
        relay, staging_reserve(&relayer->scheduler->staging, (struct range){ 0, envelope->length }),
        .segment_size = envelope->segment_size
    };
    relay_attach(relay, graft->copy);
}

static void end(struct graft *graft, void (*end_relay)(struct relay *relay))
{
    end_relay(graft->relay);
    buffer_unref(graft->copy);
    graft->relay = NULL;
}

void graft_feed(struct graft *graft, struct buffer *buffer, uint64_t prefix)
{
    if (graft->relay == NULL || prefix == 0)
        return;
    if (buffer->form != BUFFER_CONTIGUOUS && buffer->form != BUFFER_POOLED) {
        end(graft, relay_abandon);
        return;
    }
    while (graft->fed < buffer->length) {
        uint64_t rest = buffer->length - graft->fed;
        struct range segment = { graft->fed,
                                 rest < graft->segment_size ? rest : graft->segment_size };

        if (segment.offset + segment.length > prefix)
            return;
        buffer_read(buffer, segment, graft->copy->bytes + segment.offset);
        relay_note_landed(graft->relay, segment);
        graft->fed += segment.length;
    }
    end(graft, relay_note_whole);
}
