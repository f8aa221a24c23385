/* The engine's parts put together: its public calls, and one step of progress. */
#include "engine/engine.h"

#include <stdlib.h>

#include "engine/coalesce.h"
#include "engine/flush.h"
#include "engine/reassembly.h"
#include "engine/receive.h"
#include "util/memory.h"

enum {
    MOST_IDLE_BYTES = 32 << 20 /* in the pool, and no more than half the relay limit */
};

/* Each part uses only those before it. */
struct engine {
    struct link *link;
    struct pool pool;
    struct transits transits;
    struct control control;
    struct reassembly reassembly;
    struct waits waits;
    struct credit credit;
    struct order order;
    struct match match;
    struct flusher flusher;
    struct window window;
    struct queue queue;
    struct outbound outbound;
    struct inbound inbound;
    struct scheduler scheduler;
    struct sender sender;
    struct receiver receiver;
    struct origin origin;
    struct coalescer coalescer;
    struct completion reader;
    double ticked_at;
};

static bool take_record(void *argument, int peer, const struct record *record)
{
    struct engine *engine = argument;

    completion_run(engine->reader);
    log_set_peer(peer);
    switch (record->kind) {
    case RECORD_HEADER:
        receive_take_header(&engine->receiver, peer, record);
        return true;
    case RECORD_FRAGMENT:
        return receive_take_fragment(&engine->receiver, peer, record);
    case RECORD_CTS:
    case RECORD_DECLINE:
    case RECORD_SUBTREE:
        return answers_take(&engine->sender.answers, peer, record);
    case RECORD_LATE_CTS:
        return send_take_late_cts(&engine->sender, &record->late_cts);
    case RECORD_ACK:
        if (!window_take_ack(&engine->window, peer, &record->ack))
            return false;
        queue_wake(&engine->queue, peer);
        return true;
    case RECORD_CREDIT:
        return credit_take_grant(&engine->credit, peer, record->number);
    case RECORD_FLUSH:
        flush_take_request(&engine->flusher, peer, record->number);
        return true;
    case RECORD_FLUSHED:
        return flush_take_answer(&engine->flusher, peer);
    default:
        return false;
    }
}

static void take_packet(void *argument, int peer, const void *bytes, size_t length)
{
    struct engine *engine = argument;

    log_set_peer(peer);
    if (!reassembly_take(&engine->reassembly, peer, bytes, length))
        log_fatal("rank %d sent a packet that is not valid in wire protocol %d", peer,
                  WIRE_VERSION);
}

static uint64_t limit_of(const struct engine_setup *setup, uint64_t limit)
{
    return setup->peers_listen && limit > 0 ? limit : UINT64_MAX;
}

/* This is the one place that knows what follows from peers that do not listen. */
struct engine *engine_create(struct link *link, const struct engine_setup *setup)
{
    struct engine *engine = allocate_zeroed(1, sizeof(*engine));
    uint64_t relay_limit = limit_of(setup, setup->relay_limit);
    uint64_t least_limit =
        setup->least_early_limit > 0 ? setup->least_early_limit : setup->early_limit;

    engine->link = link;
    engine->pool.idle_limit = relay_limit / 2 < MOST_IDLE_BYTES ? relay_limit / 2 : MOST_IDLE_BYTES;
    control_init(&engine->control, link, &engine->transits);
    engine->reassembly = (struct reassembly){ link->size, link->rank, take_record, engine, NULL };
    waits_init(&engine->waits, link->size);
    engine->match.waits = &engine->waits;
    credit_init(&engine->credit, &engine->control, setup->counters,
                limit_of(setup, setup->early_limit), limit_of(setup, least_limit));
    order_init(&engine->order, link->size);
    flusher_init(&engine->flusher, &engine->control, &engine->order);
    window_init(&engine->window, &engine->control, setup->peers_listen, setup->hosts, setup->links,
                setup->measured);
    queue_init(&engine->queue, &engine->window);
    outbound_init(&engine->outbound, &engine->queue, setup->counters, setup->tally);
    inbound_init(&engine->inbound, &engine->window);
    scheduler_init(&engine->scheduler, &engine->outbound, &engine->pool, relay_limit);
    engine->sender = (struct sender){ .scheduler = &engine->scheduler,
                                      .transits = &engine->transits,
                                      .eager_is_complete = setup->peers_listen };
    engine->receiver = (struct receiver){ .control = &engine->control,
                                          .transits = &engine->transits,
                                          .pool = &engine->pool,
                                          .credit = &engine->credit,
                                          .order = &engine->order,
                                          .match = &engine->match,
                                          .inbound = &engine->inbound,
                                          .sender = &engine->sender,
                                          .counters = setup->counters };
    engine->origin = (struct origin){ .control = &engine->control,
                                      .credit = &engine->credit,
                                      .order = &engine->order,
                                      .queue = &engine->queue,
                                      .sender = &engine->sender,
                                      .counters = setup->counters,
                                      .tally = setup->tally,
                                      .peers_relay = setup->peers_listen };
    coalescer_init(&engine->coalescer, &engine->origin);
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (engine_in_transit(engine))
        log_fatal("a communicator was closed while a message on it was still in transit");
    coalescer_destroy(&engine->coalescer);
    order_destroy(&engine->order);
    match_destroy(&engine->match);
    receive_drop_unmatched(&engine->receiver);
    scheduler_destroy(&engine->scheduler);
    inbound_destroy(&engine->inbound);
    outbound_destroy(&engine->outbound);
    queue_destroy(&engine->queue);
    window_destroy(&engine->window);
    flusher_destroy(&engine->flusher);
    credit_destroy(&engine->credit);
    waits_destroy(&engine->waits);
    control_destroy(&engine->control);
    pool_destroy(&engine->pool);
    engine->link->destroy(engine->link);
    free(engine);
}

void engine_send(struct engine *engine, const struct engine_message *message)
{
    coalesce_send(&engine->coalescer, message);
}

void engine_receive(struct engine *engine, struct engine_receive *receive)
{
    receive_post(&engine->receiver, receive);
}

void engine_accept(struct engine *engine, engine_acceptor *acceptor, engine_reader *reader,
                   void *argument)
{
    engine->reader = (struct completion){ reader, argument };
    engine->match.acceptor = acceptor;
    engine->match.acceptor_argument = argument;
}

void engine_offer_again(struct engine *engine, uint64_t channel, uint64_t tag)
{
    receive_offer_again(&engine->receiver, channel, tag);
}

void engine_begin_wait(struct engine *engine, struct engine_wait *wait, int rank)
{
    wait_begin(&engine->waits, wait, rank);
}

void engine_end_wait(struct engine *engine, const struct engine_wait *wait)
{
    wait_end(&engine->waits, wait);
}

bool engine_wait_is_old(const struct engine *engine, const struct engine_wait *wait)
{
    return wait_is_old(&engine->waits, wait);
}

bool engine_cancel(struct engine *engine, struct engine_receive *receive)
{
    return match_cancel(&engine->match, receive);
}

void engine_flush(struct engine *engine, const bool listeners[], struct completion done)
{
    coalesce_release_all(&engine->coalescer);
    flush_start(&engine->flusher, listeners, done);
}

void engine_fence(struct engine *engine, const bool listeners[], struct completion done)
{
    coalesce_release_all(&engine->coalescer);
    fence_start(&engine->transits, listeners, done);
}

bool engine_in_transit(const struct engine *engine)
{
    return engine->transits.list != NULL || engine->coalescer.sends != NULL ||
           engine->reassembly.partials != NULL || engine->link->is_receiving_packet(engine->link);
}

bool engine_is_settled(const struct engine *engine)
{
    for (int rank = 0; rank < engine->link->size; rank++)
        if (control_is_unflushed(&engine->control, rank))
            return false;
    return !engine_in_transit(engine);
}

void engine_waive_limit(struct engine *engine, bool waive)
{
    credit_waive_limit(&engine->credit, waive);
}

void engine_report(const struct engine *engine, struct report *report)
{
    send_report(&engine->sender, report);
    receive_report(&engine->receiver, report);
}

struct link_model engine_link_model(const struct engine *engine, enum link_class link_class)
{
    return engine->window.rails[link_class].estimator.model;
}

static bool send_what_is_due(struct engine *engine)
{
    credit_advance(&engine->credit);
    coalesce_release_due(&engine->coalescer);

    bool sent = scheduler_run(&engine->scheduler);

    log_clear_subject();
    return sent;
}

bool engine_advance(struct engine *engine)
{
    /* Sending comes first as well as last, because an idle MPI may yield the core in a poll. */
    bool sent = send_what_is_due(engine);

    window_note_poll(&engine->window);
    if (engine->window.polled_at > engine->ticked_at + 0.025) {
        engine->ticked_at = engine->window.polled_at;
        engine->waits.tick++;
    }
    if (!engine->link->poll(engine->link, take_packet, engine))
        return sent;
    send_what_is_due(engine);
    return true;
}
