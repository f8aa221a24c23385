/* The engine's life, its peers, and the step that advances it. */
#include <math.h>
#include <stdlib.h>

#include "engine/answer.h"
#include "engine/brake.h"
#include "engine/budget.h"
#include "engine/draft.h"
#include "engine/match.h"
#include "engine/notice.h"
#include "engine/order.h"
#include "engine/scheduler.h"
#include "util/memory.h"

static uint64_t limit_of(const struct engine_setup *setup, uint64_t limit)
{
    return setup->peers_listen && limit > 0 ? limit : UINT64_MAX;
}

struct engine *engine_create(struct link *link, const struct engine_setup *setup)
{
    struct engine *engine = allocate(sizeof(*engine));

    *engine = (struct engine){ .link = link,
                               .peers_listen = setup->peers_listen,
                               .hosts = setup->hosts,
                               .counters = setup->counters,
                               .tally = setup->tally,
                               .peers = allocate_zeroed((size_t)link->size, sizeof(struct peer *)),
                               .budget = { .limit = limit_of(setup, setup->early_limit),
                                           .claimed_at = -INFINITY },
                               .relay_limit = limit_of(setup, setup->relay_limit),
                               .braked_flows.precedes = flow_precedes,
                               .deadlines.precedes = draft_is_due_before };
    for (enum link_class i = 0; i < LINK_CLASSES; i++)
        engine->pipes[i] = (struct pipe){ .gauge = gauge_start(i, setup->links[i]),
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
    heap_destroy(&engine->braked_flows);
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

bool engine_is_settled(const struct engine *engine)
{
    for (int rank = 0; rank < engine->link->size; rank++)
        if (engine->peers[rank] != NULL && engine->peers[rank]->unflushed)
            return false;
    return !engine_in_transit(engine);
}

static bool handle_record(struct peer *peer, const struct record *record)
{
    switch (record->kind) {
    case RECORD_HEADER:
        order_admit(peer, record);
        return record->route->seat == 0 || notices_resume(peer->engine);
    case RECORD_NOTICE:
    case RECORD_CUT:
        return notice_handle(peer, record);
    case RECORD_ANSWER:
        return answer_handle(peer, &record->reference);
    case RECORD_FETCH:
        return fetch_handle(peer, &record->reference);
    case RECORD_FULL:
        peer->is_full = record->reference.is_on != 0;
        return true;
    case RECORD_BRAKE:
        return brake_handle(peer, record->reference.is_on != 0);
    }
    return false;
}

static void handle_packet(void *argument, int rank, const void *bytes, size_t length)
{
    struct engine *engine = argument;
    struct record record;

    log_set_peer(rank);

    struct peer *peer = engine_peer(engine, rank);

    for (size_t offset = 0; offset < length; offset += record_size(&record))
        if (!record_decode((const char *)bytes + offset, length - offset, engine->link->size,
                           &record) ||
            !handle_record(peer, &record))
            log_fatal("rank %d sent a packet that is not valid in wire protocol %d", rank,
                      WIRE_VERSION);
}

static bool send_what_is_due(struct engine *engine)
{
    budget_advance(engine);
    drafts_release_due(engine);

    bool sent = scheduler_send(engine);

    sent |= outbox_send(engine);
    log_clear_subject();
    return sent;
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
