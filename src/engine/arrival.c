#include "engine/arrival.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "engine/answer.h"
#include "engine/brake.h"
#include "engine/budget.h"
#include "util/memory.h"

/* A chunk that the link has been asked for. Chunks may land in any order. */
struct landing {
    struct arrival *arrival;
    uint64_t index;
};

/* A rank advances its engine for as long as it has something to send. */
static bool always(const struct transit *transit, const bool listeners[])
{
    (void)transit, (void)listeners;
    return true;
}

static bool is_whole(const struct arrival *arrival)
{
    return arrival->landed == arrival->chunk_count && !arrival->answering && !arrival->discarding;
}

static void begin_transit(struct arrival *arrival)
{
    if (!is_whole(arrival))
        transit_begin(arrival->engine, &arrival->transit, always);
    if (arrival->chunk_count > 0)
        HASH_ADD(as_expected, arrival->engine->expected, key, sizeof(arrival->key), arrival);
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

static bool is_relayed(const struct record *header)
{
    return header->route->descendants > 0 || header->route->seat > 0;
}

static void count_received(struct engine *engine, const struct envelope *envelope)
{
    if (envelope->origin != engine->link->rank)
        engine->counters->received_bytes += envelope->length;
}

static size_t size_of_marks(uint64_t chunk_count)
{
    return (chunk_count + CHAR_BIT - 1) / CHAR_BIT;
}

/* A chunk that came twice would stand in for one that never came. */
static bool mark_if_new(struct arrival *arrival, uint64_t index)
{
    unsigned char *marks = &arrival->tail[index / CHAR_BIT], former = *marks;

    *marks |= 1U << index % CHAR_BIT;
    return *marks != former;
}

struct arrival *arrival_create(struct engine *engine, const struct record *header)
{
    const struct envelope *envelope = &header->envelope;
    size_t payload_size = envelope->chunk_size == 0 ? envelope->length : 0;
    size_t mark_size = size_of_marks(envelope_chunk_count(envelope));
    struct arrival *arrival = allocate(sizeof(*arrival) + payload_size + mark_size);

    *arrival = (struct arrival){ .engine = engine,
                                 .envelope = *envelope,
                                 .tag = header->route->tag,
                                 .priority = header->route->priority,
                                 .key = { envelope->origin, header->route->order },
                                 .chunk_count = envelope_chunk_count(envelope) };
    memcpy(arrival->tail, header->payload, payload_size);
    memset(arrival->tail, 0, mark_size);
    count_received(engine, envelope);
    if (is_relayed(header)) {
        if (arrival->chunk_count > 0)
            arrival->store = store_create(arrival->chunk_count);
        arrival->spread = spread_from_relay(engine, header, arrival->store);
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

bool header_is_whole(const struct record *header)
{
    return header->envelope.mode == MODE_EAGER && header->envelope.chunk_size == 0 &&
           !is_relayed(header);
}

void header_deliver(struct engine *engine, const struct record *header,
                    struct engine_receive *receive)
{
    void *target = receive->place(receive, header->envelope.length);

    engine->counters->receives++;
    count_received(engine, &header->envelope);
    if (target != NULL)
        memcpy(target, header->payload, header->envelope.length);
    completion_run(receive->done);
}

/* Move a chunk to the receive, if it has landed in the store. */
static void copy_out(struct arrival *arrival, uint64_t index)
{
    const void *copy = store_chunk(arrival->store, index);

    if (copy == NULL)
        return;
    if (arrival->target != NULL)
        memcpy(arrival->target + index * arrival->envelope.chunk_size, copy,
               envelope_chunk_length(&arrival->envelope, index));
    store_release(arrival->store, index);
}

static struct peer *origin_of(const struct arrival *arrival)
{
    return engine_peer(arrival->engine, arrival->envelope.origin);
}

static void fetch(struct arrival *arrival)
{
    if (arrival->is_shelved)
        transit_begin(arrival->engine, &arrival->transit, always);
    arrival->announced = arrival->landed = 0;
    memset(arrival->tail, 0, size_of_marks(arrival->chunk_count));
    arrival->discarding = arrival->is_cut = arrival->is_shelved = false;
    log_set_subject(arrival->envelope.origin, arrival->tag);
    HASH_ADD(as_expected, arrival->engine->expected, key, sizeof(arrival->key), arrival);
    outbox_post(origin_of(arrival),
                &(struct record){ .kind = RECORD_FETCH,
                                  .reference = { .order = arrival->key.order,
                                                 .serial = arrival->envelope.serial,
                                                 .priority = arrival->priority } },
                NULL);
}

/* A fence that waited for a declined message would wait for the limit to be lifted. */
static void shelve(struct arrival *arrival)
{
    arrival->is_shelved = true;
    transit_end(arrival->engine, &arrival->transit);
}

/* Only then can no notice be mistaken for one of the first attempt. */
void arrival_fetch_if_due(struct arrival *arrival)
{
    if (!arrival->discarding ||
        arrival->landed < (arrival->is_cut ? arrival->announced : arrival->chunk_count))
        return;
    if (arrival->store != NULL)
        store_unref(arrival->store);
    arrival->store = NULL;
    arrival->spread = NULL;
    if (arrival->standing != STANDING_DECLINED)
        fetch(arrival);
    else if (!arrival->is_shelved)
        shelve(arrival);
}

static void land(struct arrival *arrival, uint64_t index)
{
    arrival->landed++;
    if (arrival->store != NULL) {
        store_mark_landed(arrival->store, index);
        if (arrival->discarding)
            store_release(arrival->store, index);
        else if (arrival->receive != NULL)
            copy_out(arrival, index);
    }
    if (arrival->spread != NULL)
        spread_offer(arrival->spread, arrival->landed == arrival->chunk_count);
    arrival_fetch_if_due(arrival);
    end_transit_if_whole(arrival);
}

static void chunk_landed(void *argument)
{
    struct landing *landing = argument;

    land(landing->arrival, landing->index);
    free(landing);
}

/* A relay forwards from copies: its receive may complete, and the buffer change, before it has. */
static void *landing_place(struct arrival *arrival, uint64_t index, size_t length)
{
    uint32_t forwards = arrival->spread != NULL ? spread_readers(arrival->spread, index) : 0;

    if (++arrival->announced == arrival->chunk_count)
        HASH_DELETE(as_expected, arrival->engine->expected, arrival);
    if (forwards > 0)
        backlog_add(arrival->engine, arrival->envelope.origin, length);
    else if (arrival->target != NULL && !arrival->discarding)
        return arrival->target + index * arrival->envelope.chunk_size;
    if (arrival->store == NULL)
        arrival->store = store_create(arrival->chunk_count);
    return store_reserve(arrival->store, index, length, forwards);
}

struct arrival *arrival_find(struct engine *engine, const struct reference *reference)
{
    struct message_key key = { reference->origin, reference->order };
    struct arrival *arrival;

    HASH_FIND(as_expected, engine->expected, &key, sizeof(key), arrival);
    return arrival;
}

static void expect_chunk(struct arrival *arrival, int sender, uint64_t index, size_t length)
{
    struct link *link = arrival->engine->link;
    struct landing *landing = allocate(sizeof(*landing));

    *landing = (struct landing){ arrival, index };
    link->receive_chunk(link, sender, landing_place(arrival, index, length), length,
                        (struct completion){ chunk_landed, landing });
}

bool arrival_take_notice(struct arrival *arrival, int sender, const struct reference *reference,
                         const void *payload)
{
    if (reference->chunk >= arrival->chunk_count || !mark_if_new(arrival, reference->chunk))
        return false;
    log_set_subject(sender, arrival->tag);

    size_t length = envelope_chunk_length(&arrival->envelope, reference->chunk);

    if (reference->payload_length == 0) {
        expect_chunk(arrival, sender, reference->chunk, length);
        return true;
    }
    if (reference->payload_length != length)
        return false;
    memcpy(landing_place(arrival, reference->chunk, length), payload, length);
    land(arrival, reference->chunk);
    return true;
}

bool arrival_take_cut(struct arrival *arrival)
{
    if (!arrival->discarding || arrival->spread != NULL)
        return false;
    HASH_DELETE(as_expected, arrival->engine->expected, arrival);
    arrival->is_cut = true;
    arrival_fetch_if_due(arrival);
    return true;
}

void arrival_answer(struct arrival *arrival, struct peer *sender)
{
    if (arrival->spread != NULL)
        answer_for_subtree(arrival->spread, sender, arrival->discarding);
    else
        answer_post(sender, arrival->key, arrival->discarding, NULL);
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
    origin_of(arrival)->unflushed = true;
    answer_post(origin_of(arrival), arrival->key, 0, &arrival->answer);
    begin_transit(arrival);
}

void arrival_deliver(struct arrival *arrival, struct engine_receive *receive)
{
    arrival->engine->counters->receives++;
    budget_claim(arrival);
    log_set_subject(arrival->envelope.origin, arrival->tag);
    arrival_fetch_if_due(arrival);
    arrival->receive = receive;
    arrival->target = receive->place(receive, arrival->envelope.length);
    if (arrival->envelope.mode == MODE_SYNCHRONOUS)
        answer_synchronous_send(arrival);
    if (arrival->envelope.chunk_size == 0 && arrival->target != NULL)
        memcpy(arrival->target, arrival->tail, arrival->envelope.length);
    if (arrival->landed > 0 && !arrival->discarding)
        for (uint64_t index = 0; index < arrival->chunk_count; index++)
            copy_out(arrival, index);
    if (is_whole(arrival)) {
        completion_run(receive->done);
        arrival_destroy(arrival);
    }
}

void arrival_answer_flush(struct arrival *arrival)
{
    answer_post(origin_of(arrival), arrival->key, 0, NULL);
    arrival_destroy(arrival);
}

void arrival_report(const struct arrival *arrival, double now, const char *remark,
                    struct report *report)
{
    report_add(report, &(struct report_line){ .kind = REPORT_ARRIVAL,
                                              .peer = arrival->envelope.origin,
                                              .tag = arrival->tag,
                                              .size = arrival->envelope.length,
                                              .age = now - arrival->waits_since,
                                              .remark = remark });
}
