#include "engine/arrival.h"

#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "engine/spread.h"
#include "util/memory.h"

/* A chunk that the link has been asked for. Chunks may land in any order. */
struct landing {
    struct arrival *arrival;
    bool landed;
    struct landing *prev, *next;
};

/* A rank advances its engine for as long as it has something to send. */
static bool always(const struct transit *transit, const bool listeners[])
{
    (void)transit, (void)listeners;
    return true;
}

static bool is_whole(const struct arrival *arrival)
{
    return arrival->landed == arrival->chunk_count && !arrival->answering;
}

static void begin_transit(struct arrival *arrival)
{
    if (!is_whole(arrival))
        transit_begin(arrival->engine, &arrival->transit, always);
    if (arrival->chunk_count > 0)
        HASH_ADD(by_hop, arrival->engine->expected, hop_key, sizeof(arrival->hop_key), arrival);
}

static void end_transit_if_whole(struct arrival *arrival)
{
    if (!is_whole(arrival))
        return;

    bool matched = arrival->receive != NULL;

    if (matched)
        completion_run(arrival->receive->done);
    transit_end(arrival->engine, &arrival->transit);
    if (matched)
        arrival_destroy(arrival);
}

struct arrival *arrival_create(struct engine *engine, int parent, const struct record *header)
{
    const struct envelope *envelope = &header->envelope;
    size_t payload_size = envelope->chunk_size == 0 ? envelope->length : 0;
    struct arrival *arrival = allocate(sizeof(*arrival) + payload_size);

    *arrival = (struct arrival){ .engine = engine,
                                 .envelope = *envelope,
                                 .tag = header->route->tag,
                                 .hop_key = { parent, header->hop },
                                 .order_key = { envelope->origin, header->route->order },
                                 .chunk_count = envelope_chunk_count(envelope) };
    memcpy(arrival->payload, header->payload, payload_size);
    if (envelope->origin != engine->link->rank)
        engine->counters->received_bytes += envelope->length;
    if (header->route->descendants > 0) {
        arrival->store = store_create(arrival->chunk_count);
        arrival->spread = spread_from_relay(engine, header, arrival->store);
        arrival->children = arrival->spread->flow_count;
    }
    if (envelope->mode == MODE_EAGER)
        begin_transit(arrival);
    return arrival;
}

void arrival_destroy(struct arrival *arrival)
{
    if (arrival->store != NULL)
        store_unref(arrival->store);
    free(arrival);
}

/* Move a chunk that has landed to the receive, unless it landed there. */
static void copy_out(struct arrival *arrival, uint64_t index)
{
    const void *copy = arrival->store != NULL ? store_chunk(arrival->store, index) : NULL;

    if (copy == NULL)
        return;
    if (arrival->target != NULL)
        memcpy(arrival->target + index * arrival->envelope.chunk_size, copy,
               envelope_chunk_length(&arrival->envelope, index));
    store_release(arrival->store, index);
}

static void chunk_landed(void *argument)
{
    struct landing *landing = argument;
    struct arrival *arrival = landing->arrival;
    uint64_t before = arrival->landed;

    landing->landed = true;
    while ((landing = arrival->landings) != NULL && landing->landed) {
        DL_DELETE(arrival->landings, landing);
        free(landing);
        if (arrival->receive != NULL)
            copy_out(arrival, arrival->landed);
        arrival->landed++;
    }
    if (arrival->landed > before && arrival->spread != NULL)
        spread_offer(arrival->spread, arrival->landed);
    end_transit_if_whole(arrival);
}

/* A relay forwards from copies: its receive may complete, and the buffer change, before it has. */
static void *landing_place(struct arrival *arrival, uint64_t index, size_t length)
{
    if (arrival->children == 0 && arrival->target != NULL)
        return arrival->target + index * arrival->envelope.chunk_size;
    if (arrival->store == NULL)
        arrival->store = store_create(arrival->chunk_count);
    return store_reserve(arrival->store, index, length, arrival->children + 1);
}

bool arrival_expect_chunk(struct engine *engine, int parent, uint64_t hop)
{
    struct hop_key key = { parent, hop };
    struct arrival *arrival;

    HASH_FIND(by_hop, engine->expected, &key, sizeof(key), arrival);
    if (arrival == NULL)
        return false;

    uint64_t index = arrival->announced++;
    size_t length = envelope_chunk_length(&arrival->envelope, index);
    struct landing *landing = allocate(sizeof(*landing));

    if (arrival->announced == arrival->chunk_count)
        HASH_DELETE(by_hop, engine->expected, arrival);
    *landing = (struct landing){ .arrival = arrival };
    DL_APPEND(arrival->landings, landing);
    engine->link->receive_chunk(engine->link, parent, landing_place(arrival, index, length), length,
                                (struct completion){ chunk_landed, landing });
    return true;
}

static struct peer *parent_of(const struct arrival *arrival)
{
    return engine_peer(arrival->engine, (int)arrival->hop_key.parent);
}

static void tell_parent_to_proceed(const struct arrival *arrival, struct receipt *receipt)
{
    outbox_post(parent_of(arrival),
                &(struct record){ .kind = RECORD_PROCEED, .hop = arrival->hop_key.hop }, receipt);
}

static void answer_sent(void *argument)
{
    struct arrival *arrival = argument;

    arrival->answering = false;
    end_transit_if_whole(arrival);
}

/* The receive waits for the answer to leave, because the link may be closed once it completes. */
static void answer_synchronous_send(struct arrival *arrival)
{
    arrival->answering = true;
    arrival->answer.sent = (struct completion){ answer_sent, arrival };
    parent_of(arrival)->unflushed = true;
    tell_parent_to_proceed(arrival, &arrival->answer);
    begin_transit(arrival);
}

void arrival_deliver(struct arrival *arrival, struct engine_receive *receive)
{
    arrival->engine->counters->receives++;
    arrival->receive = receive;
    arrival->target = receive->place(receive, arrival->envelope.length);
    if (arrival->envelope.mode == MODE_SYNCHRONOUS)
        answer_synchronous_send(arrival);
    if (arrival->envelope.chunk_size == 0 && arrival->target != NULL)
        memcpy(arrival->target, arrival->payload, arrival->envelope.length);
    for (uint64_t index = 0; index < arrival->landed; index++)
        copy_out(arrival, index);
    if (is_whole(arrival)) {
        completion_run(receive->done);
        arrival_destroy(arrival);
    }
}

void arrival_answer_flush(struct arrival *arrival)
{
    tell_parent_to_proceed(arrival, NULL);
    arrival_destroy(arrival);
}
