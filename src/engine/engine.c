/* The engine's life, its peers, and the step that advances it. */
#include <stdlib.h>

#include "engine/draft.h"
#include "engine/match.h"
#include "engine/notice.h"
#include "engine/order.h"
#include "engine/scheduler.h"
#include "engine/spread.h"
#include "util/memory.h"

struct engine *engine_create(struct link *link, const struct engine_setup *setup)
{
    struct engine *engine = allocate(sizeof(*engine));

    *engine = (struct engine){ .link = link,
                               .peers_listen = setup->peers_listen,
                               .hosts = setup->hosts,
                               .counters = setup->counters,
                               .tally = setup->tally,
                               .peers = allocate_zeroed((size_t)link->size, sizeof(struct peer *)),
                               .deadlines.precedes = draft_is_due_before };
    for (int i = 0; i < LINK_CLASSES; i++)
        engine->pipes[i] = (struct pipe){ .gauge = gauge_start(setup->links[i]),
                                          .ready_flows.precedes = flow_precedes };
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (engine_in_transit(engine))
        log_fatal("a communicator was closed while a message on it was still in transit");
    match_drop_unreceived(engine);
    drafts_destroy(engine);
    for (int rank = 0; rank < engine->link->size; rank++) {
        if (engine->peers[rank] != NULL)
            heap_destroy(&engine->peers[rank]->parked_flows);
        free(engine->peers[rank]);
    }
    for (int i = 0; i < LINK_CLASSES; i++)
        heap_destroy(&engine->pipes[i].ready_flows);
    engine->link->destroy(engine->link);
    free(engine->peers);
    free(engine);
}

static enum link_class class_of(const struct engine *engine, int rank)
{
    int self = engine->link->rank;

    if (engine->hosts == NULL)
        return rank == self ? LINK_HOST : LINK_NETWORK;
    return engine->hosts[rank] == engine->hosts[self] ? LINK_HOST : LINK_NETWORK;
}

struct peer *engine_peer(struct engine *engine, int rank)
{
    if (engine->peers[rank] == NULL) {
        engine->peers[rank] = allocate(sizeof(struct peer));
        *engine->peers[rank] = (struct peer){ .engine = engine,
                                              .pipe = &engine->pipes[class_of(engine, rank)],
                                              .rank = rank,
                                              .parked_flows.precedes = flow_precedes };
    }
    return engine->peers[rank];
}

struct link_model engine_link_model(const struct engine *engine, enum link_class link_class)
{
    return gauge_model(&engine->pipes[link_class].gauge);
}

static bool handle_record(struct engine *engine, int peer, const struct record *record)
{
    if (record->kind == RECORD_NOTICE)
        return notice_handle(engine_peer(engine, peer), record);
    if (record->kind == RECORD_PROCEED)
        return spread_proceed(engine, peer, record->reference.order);
    order_admit(engine, record);
    return record->route->seat == 0 || notices_resume(engine);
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
    drafts_release_due(engine);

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
