/* The engine's parts put together: its public calls, and one step of progress. */
#include "engine/engine.h"

#include <math.h>
#include <stdlib.h>

#include "engine/coalesce.h"
#include "engine/deadlock.h"
#include "engine/flush.h"
#include "engine/reassembly.h"
#include "engine/receive.h"
#include "util/memory.h"

enum {
    MOST_IDLE_BYTES = 32 << 20, /* in the pool, and no more than half the relay limit */
    SWEEP_DIVISOR = 32,         /* a sweep takes no more than this share of a tick */
};

/* Each part uses only those before it. */
struct engine {
    struct link *link;
    struct pool pool;
    struct transits transits;
    struct control control;
    struct reassembly reassembly;
    struct waits waits;
    struct holds holds;
    struct credit credit;
    struct detector detector;
    struct order order;
    struct match match;
    struct flusher flusher;
    struct health health;
    struct window window;
    struct queue queue;
    struct outbound outbound;
    struct inbound inbound;
    struct answers answers;
    struct scheduler scheduler;
    struct relayer relayer;
    struct subtrees subtrees;
    struct receiver receiver;
    struct sender sender;
    struct adopter adopter;
    struct origin origin;
    struct backlog backlog;
    struct coalescer coalescer;
    struct completion reader;
    double next_tick;
};

static bool take_grant(struct engine *engine, int peer, struct grant grant)
{
    if (!credit_take_grant(&engine->credit, peer, grant))
        return false;
    backlog_release(&engine->backlog, peer);
    if (engine->backlog.count == 0)
        flush_resume(&engine->flusher);
    return true;
}

static bool take_record(void *argument, int peer, const struct record *record)
{
    struct engine *engine = argument;

    completion_run(engine->reader);
    log_set_peer(peer);
    engine->control.has_moved |= record_is_progress(record->kind);
    switch (record->kind) {
    case RECORD_HEADER:
        receive_take_header(&engine->receiver, peer, record);
        return true;
    case RECORD_FRAGMENT:
        return assembler_take_fragment(&engine->receiver.assembler, peer, record);
    case RECORD_CTS:
    case RECORD_DECLINE:
    case RECORD_SUBTREE:
        return answers_take(&engine->answers, peer, record);
    case RECORD_LATE_CTS:
        return adopter_take_late_cts(&engine->adopter, &record->late_cts);
    case RECORD_STOP:
        relayer_take_stop(&engine->relayer, peer, &record->answer);
        return true;
    case RECORD_CUT:
        return assembler_take_cut(&engine->receiver.assembler, peer, &record->cut);
    case RECORD_TAG_FREE:
        return outbound_take_free_tag(&engine->outbound, peer, record->number);
    case RECORD_SUSPECT:
        adopter_take_suspect(&engine->adopter, peer, &record->suspect);
        return true;
    case RECORD_ACK:
        if (!window_take_ack(&engine->window, peer, &record->ack))
            return false;
        queue_wake(&engine->queue, peer);
        return true;
    case RECORD_CREDIT:
        return take_grant(engine, peer, record->grant);
    case RECORD_FLUSH:
        flush_take_request(&engine->flusher, peer, record->number);
        return true;
    case RECORD_FLUSHED:
        return flush_take_answer(&engine->flusher, peer);
    case RECORD_PING:
        control_post(&engine->control, peer, &(struct record){ .kind = RECORD_PONG }, NULL);
        return true;
    case RECORD_PONG:
        return true;
    case RECORD_PROBE:
        detector_take_probe(&engine->detector, &record->probe);
        return true;
    case RECORD_BLOCKED:
        detector_take_blocked(&engine->detector, peer, &record->blocked);
        return true;
    default:
        return false;
    }
}

static void take_packet(void *argument, int peer, const void *bytes, size_t length)
{
    struct engine *engine = argument;

    log_set_peer(peer);
    health_note_heard(&engine->health, peer);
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
    waits_init(&engine->waits, &engine->control);
    engine->match.waits = &engine->waits;
    credit_init(&engine->credit, &engine->control, setup->counters, &engine->waits,
                limit_of(setup, setup->early_limit), limit_of(setup, least_limit));
    engine->detector = (struct detector){ .credit = &engine->credit,
                                          .waits = &engine->waits,
                                          .holds = &engine->holds,
                                          .program = setup->program };
    order_init(&engine->order, link->size);
    flusher_init(&engine->flusher, &engine->control, &engine->order);
    health_init(&engine->health, &engine->control);
    window_init(&engine->window, &engine->health, setup->peers_listen, setup->hosts, setup->links,
                setup->measured);
    queue_init(&engine->queue, &engine->window);
    outbound_init(&engine->outbound, &engine->queue, setup->counters, setup->tally);
    inbound_init(&engine->inbound, &engine->window, &engine->pool);
    scheduler_init(&engine->scheduler, &engine->outbound, &engine->pool, relay_limit);
    engine->relayer =
        (struct relayer){ .scheduler = &engine->scheduler, .answers = &engine->answers };
    engine->subtrees = (struct subtrees){ .window = &engine->window, .answers = &engine->answers };
    engine->receiver = (struct receiver){ .control = &engine->control,
                                          .credit = &engine->credit,
                                          .match = &engine->match,
                                          .relayer = &engine->relayer,
                                          .subtrees = &engine->subtrees,
                                          .counters = setup->counters };
    receiver_init(&engine->receiver, &engine->inbound, &engine->order);
    engine->sender = (struct sender){ .scheduler = &engine->scheduler,
                                      .answers = &engine->answers,
                                      .holds = &engine->holds,
                                      .feeds.window = &engine->window,
                                      .eager_is_complete = setup->peers_listen };
    engine->adopter = (struct adopter){ .sender = &engine->sender };
    engine->origin = (struct origin){ .control = &engine->control,
                                      .credit = &engine->credit,
                                      .order = &engine->order,
                                      .queue = &engine->queue,
                                      .sender = &engine->sender,
                                      .adopter = &engine->adopter,
                                      .counters = setup->counters,
                                      .tally = setup->tally,
                                      .fabric = setup->fabric,
                                      .segment_cost = setup->segment_cost,
                                      .peers_relay = setup->peers_listen };
    backlog_init(&engine->backlog, &engine->origin);
    engine->coalescer =
        (struct coalescer){ .backlog = &engine->backlog, .origin = &engine->origin };
    engine->next_tick = setup->peers_listen ? 0 : INFINITY;
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (engine_in_transit(engine))
        log_fatal("a communicator was closed while a message on it was still in transit");
    backlog_destroy(&engine->backlog);
    order_destroy(&engine->order);
    match_destroy(&engine->match);
    receive_drop_unmatched(&engine->receiver);
    scheduler_destroy(&engine->scheduler);
    inbound_destroy(&engine->inbound);
    outbound_destroy(&engine->outbound);
    queue_destroy(&engine->queue);
    window_destroy(&engine->window);
    health_destroy(&engine->health);
    flusher_destroy(&engine->flusher);
    detector_destroy(&engine->detector);
    credit_destroy(&engine->credit);
    waits_destroy(&engine->waits);
    control_destroy(&engine->control);
    pool_destroy(&engine->pool);
    engine->link->destroy(engine->link);
    free(engine);
}

void engine_use_device(struct engine *engine, struct device *device)
{
    pool_use_device(&engine->pool, device);
}

void engine_copy_to_device(struct engine *engine, void *to, const void *from, size_t length)
{
    device_copy(engine->pool.device, (struct span){ to, length, NULL },
                (struct span){ (void *)from, length, NULL });
}

struct engine_parts engine_parts(struct engine *engine)
{
    return (struct engine_parts){ .link = engine->link,
                                  .hosts = engine->window.hosts,
                                  .links = { &engine->window.rails[LINK_HOST].estimator.model,
                                             &engine->window.rails[LINK_NETWORK].estimator.model },
                                  .transits = &engine->transits,
                                  .counters = engine->origin.counters,
                                  .tally = engine->origin.tally };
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
    wait_begin(&engine->waits, wait, rank, (struct interest){ 0 });
}

void engine_end_wait(struct engine *engine, struct engine_wait *wait)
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

void engine_move_receives(struct engine *from, struct engine *to)
{
    struct engine_receive *receives = match_cancel_all(&from->match), *receive, *next;

    DL_FOREACH_SAFE (receives, receive, next)
        engine_receive(to, receive);
}

void engine_count_headers(struct engine *engine, uint64_t sent[])
{
    coalesce_release_all(&engine->coalescer);
    for (int rank = 0; rank < engine->link->size; rank++)
        sent[rank] = order_count(&engine->order, rank);
}

bool engine_has_headers(const struct engine *engine, const uint64_t expected[])
{
    for (int rank = 0; rank < engine->link->size; rank++)
        if (!order_is_in_turn(&engine->order, (struct message_key){ rank, expected[rank] }))
            return false;
    return true;
}

bool engine_is_empty(const struct engine *engine)
{
    return engine->receiver.unmatched == NULL && engine->holds.list == NULL &&
           engine->answers.table == NULL && !engine_in_transit(engine) &&
           !flush_awaits_answer(&engine->flusher);
}

void engine_flush(struct engine *engine, const bool listeners[], struct completion done)
{
    coalesce_release_all(&engine->coalescer);
    if (engine->backlog.count > 0)
        flush_postpone(&engine->flusher, done);
    else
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

bool engine_awaits_data(const struct engine *engine)
{
    return engine->waits.list != NULL || engine->receiver.matched > 0;
}

const struct estimator *engine_estimator(const struct engine *engine, enum link_class link_class)
{
    return &engine->window.rails[link_class].estimator;
}

bool engine_is_settled(const struct engine *engine)
{
    for (int rank = 0; rank < engine->link->size; rank++)
        if (control_is_unflushed(&engine->control, rank))
            return false;
    return !engine_in_transit(engine) && !detector_has_probes(&engine->detector);
}

void engine_waive_limit(struct engine *engine, bool waive)
{
    credit_waive_limit(&engine->credit, waive);
}

void engine_report(const struct engine *engine, struct report *report)
{
    relayer_report(&engine->relayer, report);
    receive_report(&engine->receiver, report);
}

void engine_push(struct engine *engine)
{
    credit_advance(&engine->credit);
    scheduler_run(&engine->scheduler);
    log_clear_subject();
}

bool engine_poll(struct engine *engine)
{
    if (!engine->link->poll(engine->link, take_packet, engine))
        return false;
    engine_push(engine);
    return true;
}

/* Whatever has waited for a while is looked at here, which keeps timers out of the data path. */
static void tick(struct engine *engine)
{
    double start = control_now(&engine->control);

    engine->control.tick++;
    assembler_sweep(&engine->receiver.assembler);
    relayer_sweep(&engine->relayer);
    subtrees_sweep(&engine->subtrees);
    sender_sweep(&engine->sender);
    adopter_sweep(&engine->adopter);
    scheduler_sweep(&engine->scheduler);
    credit_sweep(&engine->credit);
    detector_sweep(&engine->detector);

    double spent = control_now(&engine->control) - start;

    engine->next_tick = start + fmax(window_tick(&engine->window), fmin(SWEEP_DIVISOR * spent, 1));
}

bool engine_advance(struct engine *engine)
{
    engine->control.has_moved = false;

    /* Sending comes first as well as last, because an idle MPI may yield the core in a poll. */
    engine_push(engine);
    window_note_poll(&engine->window);

    bool has_news = engine->link->poll(engine->link, take_packet, engine);
    bool ticks = engine->window.polled_at >= engine->next_tick;

    if (ticks)
        tick(engine);
    if (has_news || ticks)
        engine_push(engine);
    return engine->control.has_moved || (has_news && engine->reassembly.partials != NULL);
}

double engine_next_due(struct engine *engine)
{
    const struct control *control = &engine->control;
    double due = fmin(engine->next_tick, control->lazy != NULL ? control->lazy_until : INFINITY);

    return fmin(due, queue_next_due(&engine->queue));
}
