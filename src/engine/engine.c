/* The engine's life, its peers, and the step that advances it. */
#include <stdlib.h>

#include "engine/match.h"
#include "engine/order.h"
#include "engine/scheduler.h"
#include "engine/spread.h"
#include "util/memory.h"

struct engine *engine_create(struct link *link, bool peers_listen, struct engine_counters *counters)
{
    struct engine *engine = allocate(sizeof(*engine));

    *engine = (struct engine){ .link = link,
                               .peers_listen = peers_listen,
                               .counters = counters,
                               .peers = allocate_zeroed((size_t)link->size, sizeof(struct peer *)),
                               .ready_flows.precedes = flow_precedes };
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (engine_in_transit(engine))
        log_fatal("a communicator was closed while a message on it was still in transit");
    match_drop_unreceived(engine);
    for (int rank = 0; rank < engine->link->size; rank++) {
        if (engine->peers[rank] != NULL)
            heap_destroy(&engine->peers[rank]->parked_flows);
        free(engine->peers[rank]);
    }
    heap_destroy(&engine->ready_flows);
    engine->link->destroy(engine->link);
    free(engine->peers);
    free(engine);
}

struct peer *engine_peer(struct engine *engine, int rank)
{
    if (engine->peers[rank] == NULL) {
        engine->peers[rank] = allocate(sizeof(struct peer));
        *engine->peers[rank] =
            (struct peer){ .engine = engine, .rank = rank, .parked_flows.precedes = flow_precedes };
    }
    return engine->peers[rank];
}

static bool handle_record(struct engine *engine, int peer, const struct record *record)
{
    if (record->kind == RECORD_NOTICE)
        return arrival_expect_chunk(engine, peer, record->hop);
    if (record->kind == RECORD_PROCEED)
        return spread_proceed(engine, peer, record->hop);
    order_admit(arrival_create(engine, peer, record));
    return true;
}

static void handle_packet(void *argument, int peer, const void *bytes, size_t length)
{
    struct engine *engine = argument;
    struct record record;

    for (size_t offset = 0; offset < length; offset += record_size(&record))
        if (!record_decode((const char *)bytes + offset, length - offset, engine->link->size,
                           &record) ||
            !handle_record(engine, peer, &record))
            log_fatal("rank %d sent a packet that is not valid in wire protocol %d: do all ranks "
                      "run the same Ramify?",
                      peer, WIRE_VERSION);
}

static bool send_what_is_due(struct engine *engine)
{
    bool chunks = scheduler_send(engine);

    return outbox_send(engine) || chunks;
}

bool engine_advance(struct engine *engine)
{
    /* Sending comes first as well as last, because an idle MPI may yield the core in a poll. */
    bool sent = send_what_is_due(engine);

    if (!engine->link->poll(engine->link, handle_packet, engine))
        return sent;
    send_what_is_due(engine);
    return true;
}
